import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// A call of `concurrentPerform`. Each iteration is an agent, and a few are on offer at a time.
///
/// For real, the calling thread takes iterations too, with the queues and locks that it holds. A lone
/// one is always its own. Any of the first few may be, which is searched where it can matter.
final class ConcurrentLoop {
  private static let width: Int = 16

  private let run: RunHandle
  private let block: UnsafeMutableRawPointer
  private let count: Int
  private let origin: Place
  private let caller: WaitList
  private var onOffer: [(index: Int, agent: Agent)] = []
  private var startedCount: Int = 0
  private var finishedCount: Int = 0

  init(of block: UnsafeMutableRawPointer, count: Int, in run: RunHandle) {
    (self.run, self.block, self.count) = (run, block, count)
    origin = run.isTracing ? .here : .unknown
    caller = run.makeWaitList(named: .text("concurrentPerform"))
  }

  /// Returns when every iteration has.
  func perform() {
    guard count > 0, run.caller != nil else { return }
    startIterations()
    if count == 1 || isCallerUnlikeHelpers { takeCallersShare() }
    if finishedCount < count { _ = run.wait(in: caller) }
    run.announce(.receive(.resource(caller.id)))
  }

  private var isCallerUnlikeHelpers: Bool {
    guard let agent = run.caller else { return false }
    return agent.heldLanes.contains { $0.kind != .globalQueue } || agent.isThread
      || run.callingThread?.holdsLock == true || Task.isCancelled
  }

  private func takeCallersShare() {
    for _ in 0..<Self.width {
      onOffer.removeAll { $0.agent.state != .ready || $0.agent.isParked }
      guard !onOffer.isEmpty else { return }
      let pick = count == 1 ? 1 : run.choose(count: onOffer.count + 1)
      guard pick > 0 else { return }
      let (index, helper) = onOffer.remove(at: pick - 1)
      run.withdraw(helper)
      run.yield()
      let lane = run.model(QueueModel.self).lane(of: stillwater_global_queue())
      run.perform(iteration(index), on: lane, access: .shared)
    }
  }

  private func startIterations() {
    for index in startedCount..<min(count, finishedCount + Self.width) {
      startedCount += 1
      let helper = run.spawn(iteration(index))
      if index < Self.width { onOffer.append((index, helper)) }
      run.post(helper)
    }
  }

  private func iteration(_ index: Int) -> ClosureWork {
    let work = ClosureWork(name: "iteration \(index)", place: origin) { [self] in
      stillwater_block_call_with_index(block, index)
      // The order in which iterations end matters only if each starts another.
      run.announce(.send(.resource(caller.id), count > Self.width ? .exclusive : .shared))
      finishedCount += 1
      guard finishedCount == count else { return startIterations() }
      run.announce(.gather(.resource(caller.id)))
      run.wakeAll(in: caller)
    }
    work.announcesUses = true
    return work
  }
}
