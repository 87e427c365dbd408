import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// A block that was submitted to a Dispatch queue.
final class QueuedBlock: Work, AbandonedWork, BorrowedBlock, Reportable {
  private let block: UnsafeMutableRawPointer
  private let lane: Lane
  private let run: RunHandle
  private let isBarrier: Bool
  private let group: UnsafeMutableRawPointer?
  private let origin: StillwaterFrames
  private var isHandedBack: Bool = false
  private var hasReturned: Bool = false

  /// A block that may well be left over is worth the cost of finding exactly who queued it.
  init(
    _ block: UnsafeMutableRawPointer, on lane: Lane, in run: RunHandle, isBarrier: Bool = false,
    group: UnsafeMutableRawPointer? = nil, mayBeLeftOver: Bool = true
  ) {
    self.block = stillwater_block_copy(block)
    (self.lane, self.run) = (lane, run)
    self.isBarrier = isBarrier || stillwater_work_item_is_barrier(block)
    self.group = group
    let isExact = mayBeLeftOver || run.isTracing
    origin = isExact ? stillwater_calling_frames() : stillwater_nearest_frames()
    guard let group else { return }
    stillwater_object_retain(group)
    stillwater_group_enter(group)
    run.model(GroupModel.self).didEnter(group)
  }

  var operation: Operation { .begin(on: lane, access: isBarrier ? .exclusive : .shared) }
  var code: UInt { origin.addresses.0 &* 31 &+ origin.addresses.1 }
  var announcesUses: Bool { true }
  var name: String? { "block on \(lane.name)" }
  var place: Place { .queued(origin) }

  /// The blocks of a serial queue go by their queue, and any other by its agent's number.
  func who(numbered number: Int) -> Name? {
    guard lane.kind.isSerial else {
      return Name(text: "block", suffix: " on \(lane.name)", instance: number)
    }
    var name = Name(lane)
    name.prefix = "block on "
    return name
  }

  /// A cancelled work item still counts if something waits for it to be done with.
  var isWanted: Bool {
    if isHandedBack { return false }
    guard stillwater_work_item_is_cancelled(block), let group = stillwater_work_item_group(block)
    else { return true }
    return run.model(GroupModel.self).isAwaited(group)
  }

  func perform() {
    let worker = run.callingThread
    guard stillwater_call_abandonable(stillwater_block_call, block) else {
      if worker?.isAbandoned == true { return }
      Worker.abandonStep()
    }
    hasReturned = true
    stillwater_block_release(block)
    guard let group else { return }
    stillwater_group_leave(group)
    stillwater_object_release(group)
  }

  /// Leaves the block to the real queue.
  func handBack(after delay: Int64) {
    guard let queue = lane.counterpart else { return }
    stillwater_queue_after(queue, delay, block)
    stillwater_block_release(block)
    isHandedBack = true
  }

  /// Releasing the block may run the user's code, so it takes a step.
  func discard() {
    guard !isHandedBack else { return }
    let release = ClosureWork(name: nil) { [block, group] in
      stillwater_block_release(block)
      guard let group else { return }
      // Other tests may share the group, but this run's own work must not take it for done.
      withoutCapture { stillwater_group_leave(group) }
      stillwater_object_release(group)
    }
    run.post(run.spawn(release))
  }

  func wasAbandoned() {
    // A block that trapped may have left what it captures half changed.
    if !hasReturned && !run.hasFailed { discard() }
  }
}
