#if INTERPOSED
  import CInterpose
  import Glibc

  extension StillwaterDescriptorHooks {
    static var all: StillwaterDescriptorHooks {
      StillwaterDescriptorHooks(
        opened: { run, kind, descriptors, count in
          DescriptorModel.forCaller(in: Run.at(run))?
            .adopt(UnsafeMutableBufferPointer(start: descriptors, count: Int(count)), as: kind)
        },
        duplicated: { DescriptorModel.ifUsed(in: Run.at($0))?.noteCopy($2, of: $1) },
        close: { run, descriptor in
          call(in: run) { model throws(Errno) in try model.close(descriptor) }
        },
        knows: { file($1, in: $0) != nil },
        refuses: { run, descriptor, name in
          guard file(descriptor, in: run) is TCPSocket else { return false }
          Run.at(run).stop(with: .escaped(.socketCall("`\(String(cString: name))`"), place: .here))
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
          call(on: socket, in: run) { (socket: Socket) throws(Errno) in
            try socket.accept(peer, flags: flags)
          }
        },
        connect: { run, socket, address, size in
          call(on: socket, in: run) { (socket: Socket) throws(Errno) in
            try socket.connect(to: UnsafeRawBufferPointer(start: address, count: Int(size)))
          }
        },
        shutdown: { run, socket, how in
          call(on: socket, in: run) { (socket: Socket) throws(Errno) in try socket.shutdown(how) }
        },
        getAddress: { run, socket, buffer, ofPeer in
          result { () throws(Errno) in
            try (file(socket, in: run) as? TCPSocket)?.getAddress(buffer, ofPeer: ofPeer)
          }
        },
        getOption: { run, socket, level, name in
          guard level == SOL_SOCKET else { return STILLWATER_FORWARD }
          return (file(socket, in: run) as? TCPSocket)?.option(name) ?? STILLWATER_FORWARD
        },
        optionSet: { run, socket, level, name, value, size in
          let socket: Socket? = file(socket, in: run) as? Socket
          socket?.options.note(
            name, level: level, value: UnsafeRawBufferPointer(start: value, count: Int(size)))
          (socket as? TCPSocket)?.noteOptionsChanged()
        },
        poll: { run, entries, count, timeout in
          let entries: UnsafeMutableBufferPointer<pollfd> = UnsafeMutableBufferPointer(
            start: entries.assumingMemoryBound(to: pollfd.self), count: count)
          return call(in: run) {
            PollCall(entries: entries, model: $0, run: Run.at(run)).perform(timeout: timeout)
          }
        },
        changeWatch: { run, poll, operation, descriptor, event in
          call(in: run) { model throws(Errno) in
            guard let change: EventPoll.Change = EventPoll.Change(rawValue: operation) else {
              return nil
            }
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
          guard let timer: TimerFile = file(timer, in: run) as? TimerFile else {
            return STILLWATER_FORWARD
          }
          old.pointee = timer.currentSetting
          if let setting { timer.set(setting.pointee) }
          return 0
        },
        beginLoan: { Unmanaged<LentThread>.fromOpaque($0).takeRetainedValue().perform() })
    }
  }

  private func file(_ descriptor: Int32, in run: Run.Address) -> OpenFile? {
    DescriptorModel.ifUsed(in: Run.at(run))?[descriptor]
  }

  private func result(of call: () throws(Errno) -> Int?) -> StillwaterCallResult {
    do {
      return try keepingErrno { Result(catching: call) }.get() ?? STILLWATER_FORWARD
    } catch {
      return -Int(error.code)
    }
  }

  private func call(in run: Run.Address, _ body: (DescriptorModel) throws(Errno) -> Int?)
    -> StillwaterCallResult
  {
    guard DescriptorModel.ifUsed(in: Run.at(run)) != nil else { return STILLWATER_FORWARD }
    return blockingHook(in: run) { run in
      result { () throws(Errno) in try body(run.model(DescriptorModel.self)) }
    }
  }

  private func call<File: OpenFile>(
    on descriptor: Int32, in run: Run.Address, _ body: (File) throws(Errno) -> Int?
  ) -> StillwaterCallResult {
    call(in: run) { model throws(Errno) in try model.perform(on: descriptor, body) }
  }

  private func performTransfer(_ transfer: StillwaterTransfer, in address: Run.Address)
    -> StillwaterCallResult
  {
    if transfer.isWrite, stillwater_has_threads_to_lend(),
      let written: StillwaterCallResult = wakeSharedLoop(with: transfer, in: Run.at(address))
    {
      return written
    }
    return call(on: transfer.descriptor, in: address) { (file: OpenFile) throws(Errno) in
      if transfer.needsSocket && !(file is Socket) { return nil }
      var call: BlockingCall = BlockingCall(on: file, isWrite: transfer.isWrite)
      return try call.transfer(Message(transfer))
    }
  }

  private func wakeSharedLoop(with transfer: StillwaterTransfer, in run: Run)
    -> StillwaterCallResult?
  {
    let message: Message = Message(transfer)
    guard message.count == MemoryLayout<UInt64>.size, run.scheduler.current != nil,
      let model: DescriptorModel = DescriptorModel.forCaller(in: run),
      model[transfer.descriptor] == nil,
      run.model(ThreadLoans.self).borrowLoop(wokenBy: transfer.descriptor)
    else { return nil }
    defer { model.announceChange() }
    return result { () throws(Errno) in try model[transfer.descriptor]?.write(message) }
  }

  private func waitForEvents(
    on descriptor: Int32, into events: UnsafeMutableBufferPointer<StillwaterEvent>, timeout: Int64,
    in address: Run.Address
  ) -> StillwaterCallResult {
    let wait: (EventPoll) -> Int? = { $0.awaitEvents(into: events, timeout: timeout) }
    guard !Run.at(address).heartbeat.isSeized,
      let lent: LentThread = Run.at(address).scheduler.current?.work as? LentThread,
      lent.poll.descriptor == descriptor
    else { return call(on: descriptor, in: address, wait) }
    return lent.rest { wait(lent.poll) ?? STILLWATER_FORWARD }
  }
#endif
