import StillwaterKernel

/// One of our own waits, in the form that blocks its caller.
@available(Stillwater 1, *)
final class BlockedCall: @unchecked Sendable {
  private let run: Run
  private let caller: WaitList
  private var isOver: Bool = false

  init(in run: Run) {
    self.run = run
    caller = WaitList(named: .text("the timeline"), in: run.scheduler)
  }

  func wait() {
    withoutCapture {
      if !isOver { run.parking.lendingMainLane { _ = run.parking.wait(in: caller) } }
      run.announce(.receive(.resource(caller.id)))
    }
  }

  func wake() {
    withoutCapture {
      isOver = true
      run.announce(.send(.resource(caller.id)))
      run.scheduler.wakeAll(in: caller)
      run.points.offerAfterSignal()
    }
  }
}
