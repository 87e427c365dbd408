import CInterpose
import Glibc
import StillwaterRuntime

/// A run's pipes, sockets, polls and timer descriptors, from their opening to their closing.
final class DescriptorModel: Model {
  /// A program may keep its sockets in a dictionary, whose order then follows their numbers. So they
  /// are moved to where other tests' files do not change those, and where `select` still reaches.
  private static let lowestSocket: Int32 = 512

  let waits: DescriptorWaits
  private let run: RunHandle
  private var table: DescriptorTable = DescriptorTable()

  init(run: RunHandle) {
    self.run = run
    waits = DescriptorWaits(run: run)
  }

  /// `nil` if what the caller opens is to be real.
  static func forCaller(in run: RunHandle) -> DescriptorModel? {
    run.wasGivenUp || run.process.ownsCallersWork ? nil : run.model(DescriptorModel.self)
  }

  /// `nil` if the run has opened nothing.
  static func ifUsed(in run: RunHandle) -> DescriptorModel? {
    run.wasGivenUp ? nil : run.modelIfUsed(DescriptorModel.self)
  }

  subscript(descriptor: Int32) -> OpenFile? {
    if table.isStale(descriptor) { release(descriptor) }
    return table[descriptor]
  }

  // MARK: - Opening and closing

  func adopt(_ descriptors: UnsafeMutableBufferPointer<Int32>, as kind: StillwaterFileKind) {
    var files: [OpenFile] = []
    for index in descriptors.indices {
      guard let file = makeFile(for: descriptors[index], kind: kind) else { continue }
      descriptors[index] = add(file, at: descriptors[index])
      files.append(file)
    }
    for (file, peer) in zip(files, files.reversed()) where file !== peer {
      (file.peer, file.hasPeer) = (peer, true)
    }
  }

  /// Returns the descriptor, which for a socket is a new one.
  @discardableResult
  func add(_ file: OpenFile, at descriptor: Int32) -> Int32 {
    let descriptor = file is Socket ? moved(descriptor) : descriptor
    release(descriptor)
    table.add(descriptor, for: file)
    return descriptor
  }

  func noteCopy(_ copy: Int32, of descriptor: Int32) {
    release(copy)
    if let file = self[descriptor] { table.add(copy, for: file) }
    waits.review()
  }

  func close(_ descriptor: Int32) throws(Errno) -> Int? {
    guard self[descriptor] != nil else { return nil }
    run.yield()
    if let file = self[descriptor], file.descriptors.count == 1, file.blockedCallCount > 0 {
      file.isClosing = true
      table.add(fcntl(descriptor, F_DUPFD_CLOEXEC, 0), for: file)
    }
    defer { announceChange() }
    return try closeNow(descriptor)
  }

  @discardableResult
  func closeNow(_ descriptor: Int32) throws(Errno) -> Int {
    release(descriptor)
    return try Errno.check(Glibc.close(descriptor))
  }

  // MARK: - Calls

  /// Performs a call on a file of the run's. Returns `nil` if `descriptor` is no such file.
  ///
  /// Others may go first, and whoever the call makes ready may go before the caller goes on.
  func perform<File: OpenFile>(
    on descriptor: Int32, as _: File.Type = File.self, _ call: (File) throws(Errno) -> Int?
  ) throws(Errno) -> Int? {
    guard table[descriptor] is File else { return nil }
    run.yield()
    guard let file = self[descriptor] as? File else {
      // Another step has closed it meanwhile, and the number may mean anything by now.
      guard let foreign = ForeignDescriptor(descriptor, in: run), self[descriptor] == nil,
        foreign.leadsOutside
      else { return nil }
      throw foreign.refusingUse()
    }
    file.user = run.caller
    defer {
      if file.isClosing && file.blockedCallCount == 0 { _ = try? closeNow(file.descriptor) }
      announceChange()
    }
    return try call(file)
  }

  /// Call it last in a hook. See `RunHandle.offerPoint`.
  func announceChange() {
    waits.review()
    if run.caller != nil { run.offerPoint() }
  }

  // MARK: - The run

  var stallAdvice: String? { waits.advice }

  var stallCause: StallCause? { waits.advice == nil ? nil : .explained }

  func noticeRealThreads() -> Bool { waits.review() }

  func noticeUnseenChanges() -> Bool { waits.review() }

  func hostsDidChange(_ event: HostEvent) {
    guard case .crashed(_, let boot?, let crash) = event else { return }
    waits.forget(boot)
    for file in table.files where file.boot === boot {
      if crash != .kill { file.vanish() }
      for descriptor in file.descriptors where self[descriptor] === file {
        if let stream = file.standardStream.take() { stillwater_disconnect_stream(stream, false) }
        _ = try? closeNow(descriptor)
      }
    }
    waits.review()
  }

  func runDidEnd() {
    let orphans = waits.filesOfDroppedSteps
    let lent = run.modelIfUsed(ThreadLoans.self)?.files ?? []
    for file in table.files {
      for descriptor in file.descriptors where table.isStale(descriptor) {
        DescriptorClaims.remove(descriptor)
        table.remove(descriptor)
      }
      (file as? Socket)?.runDidEnd()
      guard !lent.contains(where: { $0 === file }) else { continue }
      for descriptor in file.descriptors {
        // Nothing can use a TCP socket after its run, or a file that only a dropped step waited on.
        let isDead = file is TCPSocket || orphans.contains { $0 === file }
        let leftover = Leftover(OpenDescriptor(descriptor), stream: file.standardStream)
        Leftovers.add(leftover, madeAt: isDead ? nil : file.origin, by: run)
      }
    }
    waits.removeAll()
  }

  private func makeFile(for descriptor: Int32, kind: StillwaterFileKind) -> OpenFile? {
    switch kind {
    case .pipe: OpenFile(named: "a pipe", in: run)
    case .event: OpenFile(named: "an eventfd", in: run)
    case .timer: TimerFile(named: "a timerfd", in: run)
    case .poll: EventPoll(named: "an epoll", in: run)
    case .socket: Socket.make(for: descriptor, in: run)
    }
  }

  private func moved(_ descriptor: Int32) -> Int32 {
    let closesOnExec = fcntl(descriptor, F_GETFD) & FD_CLOEXEC != 0
    let copy = fcntl(descriptor, closesOnExec ? F_DUPFD_CLOEXEC : F_DUPFD, Self.lowestSocket)
    guard copy >= 0 else { return descriptor }
    Glibc.close(descriptor)
    return copy
  }

  private func release(_ descriptor: Int32) {
    guard let file = table[descriptor] else { return }
    if file.descriptors.count == 1 { file.willClose() }
    DescriptorClaims.remove(descriptor)
    table.remove(descriptor)
  }
}
