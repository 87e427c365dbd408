import CInterpose
import StillwaterRuntime

/// The calls that Dispatch has for an object of any kind, passed on to the model that it concerns.
struct DispatchObject {
  private let address: UnsafeMutableRawPointer
  private let run: RunHandle

  init(_ address: UnsafeMutableRawPointer, in run: RunHandle) {
    (self.address, self.run) = (address, run)
  }

  private var source: Source? { run.modelIfUsed(SourceModel.self)?[address] }
  private var isQueue: Bool { stillwater_object_is_queue(address) }

  /// The handlers of such a source run on real threads. So any call that can lead to one is reported.
  private var isOlderSource: Bool { source == nil && stillwater_object_is_source(address) }
  private var hasCancelHandler: Bool { stillwater_source_has_cancel_handler(address) }

  /// It was resumed, activated, cancelled or given a new target.
  func didChange() {
    if let source { source.refresh() } else { run.model(QueueModel.self).refresh(address) }
    pointAfterChange()
  }

  /// It was resumed or activated. That does nothing for a cancelled source with no handler for it.
  func didStart() {
    if isOlderSource && (!stillwater_source_is_cancelled(address) || hasCancelHandler) {
      run.report(.olderSource)
    }
    didChange()
  }

  func willCancel() {
    if isOlderSource && hasCancelHandler { run.report(.olderSource) }
  }

  /// Returns false if it is no source of the run's.
  func setHandler(_ block: UnsafeMutableRawPointer?, for kind: StillwaterHandler) -> Bool {
    if block != nil && isOlderSource { run.report(.olderSource) }
    return source?.setHandler(block, for: kind) != nil
  }

  func setTimer(start: UInt64, interval: UInt64) {
    guard let source else { return run.report(.olderSource) }
    source.setTimer(start: run.instant(of: start), interval: Int64(clamping: interval))
    pointAfterChange()
  }

  /// Returns false if it is no source of the run's.
  func merge(_ value: UInt) -> Bool {
    guard let source else {
      run.report(.olderSource)
      return false
    }
    source.merge(value)
    pointAfterChange()
    return true
  }

  func didSuspend() {
    if isQueue { run.process.ledger.noteTaken(.suspension, from: address) }
    didChange()
  }

  /// False if the queue has been resumed on the run's behalf already.
  var mayResume: Bool { !isQueue || run.process.ledger.noteReturning(.suspension, to: address) }

  /// Its last reference is going. Returns true if it must be kept, because releasing it would trap.
  func takeLastRelease() -> Bool {
    let canBeSuspended = source != nil || isQueue
    run.modelIfUsed(SourceModel.self)?.forget(address)
    run.model(SemaphoreModel.self).forget(address)
    run.model(GroupModel.self).forget(address)
    run.process.ledger.forget(address)
    guard canBeSuspended, stillwater_object_is_suspended(address) else { return false }
    // Blocks that are left on the queue say more, as a leak.
    if !run.model(QueueModel.self).hasBlocksWaiting(on: address) {
      let message =
        "A queue or source was released while it was suspended or inactive. For real, this traps."
      let parties = [Party(run.caller, "released it", .here)]
      run.fail(Finding(.assertion, message, parties: parties, advice: ["Resume it first."]))
    }
    return true
  }

  private func pointAfterChange() {
    // The change is seen in order, and also where no point follows.
    run.announce(.effect)
    let queues = run.model(QueueModel.self)
    (source?.lane ?? queues.runningLane(of: address)).map(queues.pointAfterUse)
  }
}
