import CInterpose
import StillwaterRuntime
import Synchronization

/// The event loops of the process that a run has woken, such as those of SwiftNIO's shared group.
///
/// Each is a thread that a static has started, and that waits in `epoll_wait`. The run borrows it
/// when it first writes to an `eventfd` of that loop's, and gives it back at its end.
final class ThreadLoans: Model {
  /// What would wake the loops that runs could not give back.
  private static let lostLoops: Mutex<Set<Int32>> = Mutex([])

  private let run: RunHandle
  private var threads: [LentThread] = []
  private var hasResetSockets: Bool = false

  init(run: RunHandle) {
    self.run = run
    run.process.windDownHelpers.append(resetSockets)
  }

  /// The descriptors that the loops know of, which must stay open.
  var files: [OpenFile] { threads.flatMap { [$0.poll] + $0.poll.members } }

  /// Borrows the loop that a write to `descriptor` would wake, if there is one. That write must follow
  /// at once, since the thread comes only then.
  func borrowLoop(wokenBy descriptor: Int32) -> Bool {
    guard !Self.lostLoops.withLock({ $0.contains(descriptor) }) else {
      run.stop(with: .escaped(.lostEventLoop, place: .here))
      return false
    }
    // The last run may have only just given the loop back, and it can be lent only from its wait.
    if RealFile(descriptor).isEvent { run.process.awaitRestInStep() }
    let thread = LentThread(number: threads.count + 1, in: run)
    var (poll, members): (Int32, [Int32]) = (-1, [])
    let isBorrowed = stillwater_borrow_thread { offered in
      (poll, members) = (offered, RealFile(offered).watched)
      return members.contains(descriptor) ? Unmanaged.passRetained(thread).toOpaque() : nil
    }
    guard isBorrowed else { return false }
    threads.append(thread)
    run.process.keepOtherRunsWaiting()
    run.model(DescriptorModel.self).add(thread.poll, at: poll)
    for member in members {
      _ = try? thread.poll.apply(.add, to: member, file: adopt(member), event: StillwaterEvent())
    }
    thread.post()
    return true
  }

  /// The loops outlive the run, and must be made to let go of its sockets.
  private func resetSockets() -> Bool {
    guard !hasResetSockets else { return false }
    hasResetSockets = true
    for case let socket as TCPSocket in files { socket.breakDown() }
    return run.model(DescriptorModel.self).waits.review()
  }

  func runDidEnd() {
    for thread in threads {
      let wakers = thread.poll.members.map(\.descriptor).filter { RealFile($0).isEvent }
      for waker in wakers { DescriptorClaims.remove(waker) }
      guard !thread.isBack else { continue }
      Self.lostLoops.withLock { $0.formUnion(wakers) }
      run.process.isSpoiled = true
    }
  }

  private func adopt(_ descriptor: Int32) -> OpenFile? {
    let model = run.model(DescriptorModel.self)
    if RealFile(descriptor).isEvent {
      model.add(OpenFile(named: "an eventfd", in: run), at: descriptor)
      DescriptorClaims.add(descriptor, as: .eventLoop, for: run)
    } else if RealFile(descriptor).isTimer {
      let timer = TimerFile(named: "a timerfd", in: run)
      model.add(timer, at: descriptor)
      timer.takeOver()
    }
    return model[descriptor]
  }
}
