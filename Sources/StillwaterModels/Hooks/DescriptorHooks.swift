import CInterpose
import Glibc
import StillwaterRuntime

extension StillwaterDescriptorHooks {
  static var all: StillwaterDescriptorHooks {
    StillwaterDescriptorHooks(
      opened: { run, kind, descriptors, count in
        DescriptorModel.forCaller(in: RunHandle(at: run))?
          .adopt(UnsafeMutableBufferPointer(start: descriptors, count: Int(count)), as: kind)
        for index in 0..<Int(count) { notePlainFile(descriptors[index], stream: nil, in: run) }
      },
      duplicated: { run, descriptor, copy in
        guard !RunHandle(at: run).wasGivenUp else { return }
        DescriptorModel.ifUsed(in: RunHandle(at: run))?.noteCopy(copy, of: descriptor)
        RunHandle(at: run).modelIfUsed(FileLockModel.self)?.noteCopy(copy, of: descriptor)
        guard let opening = DiskModel.opening(descriptor, in: run) else {
          return notePlainFile(copy, stream: nil, in: run)
        }
        RunHandle(at: run).model(DiskModel.self).openings.noteCopy(copy, of: opening)
      },
      close: { run, descriptor in
        call(in: run) { model throws(Errno) in try model.close(descriptor) }
      },
      plainFileOpened: { notePlainFile($1, stream: $2, in: $0) },
      lockFile: { run, descriptor, operation, range in
        prepareToLock(descriptor, in: run)
        // This kind of record lock belongs to the process, so it never waits for one of our steps.
        if range != nil && [F_SETLK, F_SETLKW].contains(operation) { return STILLWATER_FORWARD }
        return blockingHook(in: run) { run in
          result { () throws(Errno) in
            try run.model(FileLockModel.self).perform(operation, on: descriptor, range: range)
          }
        }
      },
      watchesWrites: {
        file($1, in: $0) != nil || DiskModel.opening($1, in: $0) != nil
          || foreign($1, in: $0)?.leadsOutside == true
      },
      refuses: { run, descriptor, name in
        if let foreign = foreign(descriptor, in: run), foreign.leadsOutside {
          _ = foreign.refusingUse(toWrite: true)
          return true
        }
        // A Unix socket's bytes are the kernel's.
        let (file, name) = (file(descriptor, in: run), String(cString: name))
        guard file is Socket, !(file is UnixSocket) else { return false }
        RunHandle(at: run).refuse(.socketCall("`\(name)`"))
        return true
      },
      usedOutside: { DescriptorClaims.reportUse(of: $0) },
      transfer: { performTransfer($1, in: $0) },
      countUnread: { run, descriptor in
        call(on: descriptor, in: run) { (file: OpenFile) throws(Errno) in try file.countUnread() }
      },
      bind: { run, socket, address, size in
        call(on: socket, in: run) { (socket: Socket) throws(Errno) in
          try socket.bind(to: UnsafeRawBufferPointer(start: address, count: Int(size)))
        }
      },
      listen: { run, socket, backlog in
        call(on: socket, in: run) { (socket: Socket) throws(Errno) in
          try socket.listen(backlog: Int(backlog))
        }
      },
      accept: { run, socket, peer, flags in
        if let foreign = foreign(socket, in: run), foreign.leadsOutside {
          return -Int(foreign.refusingUse().code)
        }
        return call(on: socket, in: run) { (socket: Socket) throws(Errno) in
          try socket.accept(peer, flags: flags)
        }
      },
      connect: { run, socket, address, size in
        let target = UnsafeRawBufferPointer(start: address, count: Int(size))
        if let foreign = foreign(socket, in: run) {
          return result { () throws(Errno) in try foreign.connect(to: target) }
        }
        return call(on: socket, in: run) { (socket: Socket) throws(Errno) in
          try socket.connect(to: target)
        }
      },
      shutdown: { run, socket, how in
        if let foreign = foreign(socket, in: run), foreign.leadsOutside {
          return -Int(foreign.refusingUse().code)
        }
        return call(on: socket, in: run) { (socket: Socket) throws(Errno) in
          try socket.shutdown(how)
        }
      },
      getAddress: { run, socket, buffer, ofPeer in
        result { () throws(Errno) in
          try (file(socket, in: run) as? Socket)?.getAddress(buffer, ofPeer: ofPeer)
        }
      },
      getOption: { run, socket, level, name in
        guard level == SOL_SOCKET else { return STILLWATER_FORWARD }
        return (file(socket, in: run) as? Socket)?.option(name) ?? STILLWATER_FORWARD
      },
      optionSet: { run, socket, level, name, value, size in
        let socket = file(socket, in: run) as? Socket
        socket?.options.note(
          name, level: level, value: UnsafeRawBufferPointer(start: value, count: Int(size)))
        (socket as? TCPSocket)?.noteOptionsChanged()
      },
      poll: { run, entries, count, timeout in
        let start = entries?.assumingMemoryBound(to: pollfd.self)
        return performPoll(.init(start: start, count: start == nil ? 0 : count), timeout, in: run)
      },
      select: { run, limit, reads, writes, errors, timeout in
        let sets = [reads, writes, errors].map { $0?.assumingMemoryBound(to: UInt8.self) }
        return SelectCall(limit: limit, sets: sets).perform { performPoll($0, timeout, in: run) }
      },
      changeWatch: { run, poll, operation, descriptor, event in
        call(in: run) { model throws(Errno) in
          guard let change = EventPoll.Change(rawValue: operation) else { return nil }
          defer { model.waits.review() }
          return try (model[poll] as? EventPoll)?
            .apply(change, to: descriptor, file: model[descriptor], event: event)
        }
      },
      awaitEvents: { run, poll, events, limit, timeout in
        waitForEvents(
          on: poll, into: UnsafeMutableBufferPointer(start: events, count: Int(limit)),
          timeout: timeout, in: run)
      },
      setTimer: { run, timer, setting, old in
        guard let timer = file(timer, in: run) as? TimerFile else { return STILLWATER_FORWARD }
        old.pointee = timer.currentSetting
        if let setting { timer.set(setting.pointee) }
        return 0
      },
      beginLoan: { Unmanaged<LentThread>.fromOpaque($0).takeRetainedValue().perform() })
  }
}

private func file(_ descriptor: Int32, in run: RunHandle.Address) -> OpenFile? {
  DescriptorModel.ifUsed(in: RunHandle(at: run))?[descriptor]
}

/// `nil` if the run has a model of the descriptor, or it is not open.
private func foreign(_ descriptor: Int32, in run: RunHandle.Address) -> ForeignDescriptor? {
  keepingErrno {
    file(descriptor, in: run) == nil ? ForeignDescriptor(descriptor, in: RunHandle(at: run)) : nil
  }
}

private func notePlainFile(
  _ descriptor: Int32, stream: UnsafeMutableRawPointer?, in run: RunHandle.Address
) {
  guard !RunHandle(at: run).wasGivenUp else { return }
  keepingErrno {
    if let file = file(descriptor, in: run) {
      file.standardStream = stream ?? file.standardStream
    } else {
      RunHandle(at: run).model(PlainFiles.self).add(
        descriptor, stream: stream, isReal: DiskModel.opening(descriptor, in: run) == nil)
    }
  }
}

func result(of call: () throws(Errno) -> Int?) -> StillwaterCallResult {
  do {
    return try keepingErrno { Result(catching: call) }.get() ?? STILLWATER_FORWARD
  } catch {
    return -Int(error.code)
  }
}

private func call(in run: RunHandle.Address, _ body: (DescriptorModel) throws(Errno) -> Int?)
  -> StillwaterCallResult
{
  guard DescriptorModel.ifUsed(in: RunHandle(at: run)) != nil else { return STILLWATER_FORWARD }
  return blockingHook(in: run) { run in
    result { () throws(Errno) in try body(run.model(DescriptorModel.self)) }
  }
}

private func call<File: OpenFile>(
  on descriptor: Int32, in run: RunHandle.Address, _ body: (File) throws(Errno) -> Int?
) -> StillwaterCallResult {
  call(in: run) { model throws(Errno) in try model.perform(on: descriptor, body) }
}

private func performPoll(
  _ entries: UnsafeMutableBufferPointer<pollfd>, _ timeout: Int64, in run: RunHandle.Address
) -> StillwaterCallResult {
  guard timeout != 0 && entries.allSatisfy({ $0.fd < 0 }) else {
    return call(in: run) {
      PollCall(entries: entries, model: $0, run: RunHandle(at: run)).perform(timeout: timeout)
    }
  }
  for index in entries.indices { entries[index].revents = 0 }
  blockingHook(in: run) { $0.sleep(until: $0.deadline(after: timeout)) }
  return 0
}

private func performTransfer(_ transfer: StillwaterTransfer, in address: RunHandle.Address)
  -> StillwaterCallResult
{
  if !transfer.needsSocket && DiskModel.opening(transfer.descriptor, in: address) != nil {
    return Message(transfer).parts.withUnsafeBufferPointer {
      transferOnDisk(
        $0, through: transfer.descriptor, at: nil, isWrite: transfer.isWrite, in: address)
    }
  }
  if transfer.isWrite, stillwater_has_threads_to_lend(),
    let written = wakeSharedLoop(with: transfer, in: RunHandle(at: address))
  {
    return written
  }
  if let foreign = foreign(transfer.descriptor, in: address) {
    return result { () throws(Errno) in try foreign.transfer(Message(transfer)) }
  }
  return call(on: transfer.descriptor, in: address) { (file: OpenFile) throws(Errno) in
    if transfer.needsSocket && !(file is Socket) { return nil }
    var call = BlockingCall(file: file, isWrite: transfer.isWrite)
    return try call.transfer(Message(transfer))
  }
}

private func wakeSharedLoop(with transfer: StillwaterTransfer, in run: RunHandle)
  -> StillwaterCallResult?
{
  let message = Message(transfer)
  guard message.count == MemoryLayout<UInt64>.size, run.caller != nil,
    let model = DescriptorModel.forCaller(in: run), model[transfer.descriptor] == nil,
    run.model(ThreadLoans.self).borrowLoop(wokenBy: transfer.descriptor)
  else { return nil }
  defer { model.announceChange() }
  return result { () throws(Errno) in try model[transfer.descriptor]?.write(message) }
}

private func waitForEvents(
  on descriptor: Int32, into events: UnsafeMutableBufferPointer<StillwaterEvent>, timeout: Int64,
  in address: RunHandle.Address
) -> StillwaterCallResult {
  let wait: (EventPoll) -> Int? = { $0.awaitEvents(into: events, timeout: timeout) }
  guard !RunHandle(at: address).wasGivenUp,
    let lent = RunHandle(at: address).caller?.work as? LentThread,
    lent.poll.descriptor == descriptor
  else { return call(on: descriptor, in: address, wait) }
  return lent.rest { wait(lent.poll) ?? STILLWATER_FORWARD }
}
