import CInterpose
import StillwaterKernel

/// A call of `concurrentPerform`. Each iteration is an agent, and a few are on offer at a time.
@available(Stillwater 1, *)
final class ConcurrentLoop {
  private static let width: Int = 16

  private let run: Run
  private let block: UnsafeMutableRawPointer
  private let count: Int
  private let origin: Place
  private let caller: WaitList
  private var startedCount: Int = 0
  private var finishedCount: Int = 0

  init(of block: UnsafeMutableRawPointer, count: Int, in run: Run) {
    self.run = run
    self.block = block
    self.count = count
    origin = run.isTracing ? .here : .unknown
    caller = WaitList(named: .text("concurrentPerform"), in: run.scheduler)
  }

  /// Returns when every iteration has.
  func perform() {
    guard count > 0, run.scheduler.current != nil else { return }
    startIterations()
    _ = run.parking.wait(in: caller)
    Signals(in: run).receive(through: block)
  }

  private func startIterations() {
    for index: Int in startedCount..<min(count, finishedCount + Self.width) {
      startedCount += 1
      let iteration: ClosureWork = ClosureWork(name: "iteration \(index)", place: origin) {
        [self] in
        stillwater_block_call_with_index(block, index)
        Signals(in: run).send(through: block)
        finishedCount += 1
        if finishedCount == count { run.scheduler.wakeAll(in: caller) } else { startIterations() }
      }
      run.scheduler.post(run.scheduler.spawn(iteration))
    }
  }
}
