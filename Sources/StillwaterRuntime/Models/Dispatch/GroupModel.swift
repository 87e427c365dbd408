import CInterpose
import StillwaterKernel

/// `DispatchGroup`, and through it `DispatchWorkItem.wait` and `notify`. The real group keeps the
/// count, and this keeps what waits for it to reach zero.
@available(Stillwater 1, *)
final class GroupModel: Model {
  private typealias Notification = (agent: Agent, block: QueuedBlock)

  private unowned(unsafe) let run: Run
  private var lists: WaitLists
  /// A group is retained while it is in here.
  private var notifications: [UnsafeMutableRawPointer: [Notification]] = [:]

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a group", in: run.scheduler)
  }

  var neverRan: [Party] {
    notifications.values.joined().map(\.agent).sorted { $0.number < $1.number }
      .map { Party($0, "never ran") }
  }

  func isAwaited(_ group: UnsafeMutableRawPointer) -> Bool {
    lists[group]?.first != nil || notifications[group] != nil
  }

  /// Returns false on a timeout.
  func wait(for group: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
    run.parking.yield()
    defer { Signals(in: run).receive(through: group) }
    if stillwater_group_is_empty(group) { return true }
    let deadline: Int64 = run.scheduler.clock.instant(of: time)
    return run.parking.wait(in: lists.list(for: group), until: deadline)
      || SystemRace(in: run).beatsTimeout { stillwater_group_is_empty(group) }
  }

  func notify(
    _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer,
    when group: UnsafeMutableRawPointer
  ) {
    let queues: QueueModel = run.model(QueueModel.self)
    let lane: Lane = queues.lane(of: queue)
    let work: QueuedBlock = QueuedBlock(block, on: lane, in: run)
    if notifications[group] == nil { stillwater_object_retain(group) }
    notifications[group, default: []].append((run.scheduler.spawn(work), work))
    if !releaseIfEmpty(group) { Signals(in: run).noteEffect() }
    queues.pointAfterUse(of: lane)
  }

  func didLeave(_ group: UnsafeMutableRawPointer) {
    Signals(in: run).send(through: group)
    if releaseIfEmpty(group) { Signals(in: run).point() } else { Signals(in: run).noteEffect() }
  }

  /// Returns whether anything was waiting for the group, and can now go on.
  @discardableResult
  func releaseIfEmpty(_ group: UnsafeMutableRawPointer) -> Bool {
    guard isAwaited(group), stillwater_group_is_empty(group) else { return false }
    Signals(in: run).receive(through: group)
    if let list: WaitList = lists[group] { run.scheduler.wakeAll(in: list) }
    guard let due: [Notification] = notifications.removeValue(forKey: group) else { return true }
    for (agent, block) in due {
      run.scheduler.postBlock(agent, to: block.operation)
    }
    stillwater_object_release(group)
    return true
  }

  func dropPendingWork() {
    let dropped: [UnsafeMutableRawPointer: [Notification]] = notifications
    notifications = [:]
    for (agent, block) in dropped.values.joined().sorted(by: { $0.agent.number < $1.agent.number })
    {
      block.discard()
      run.scheduler.finish(agent)
    }
    for group: UnsafeMutableRawPointer in dropped.keys { stillwater_object_release(group) }
  }

  func noticeRealThreads() -> Bool {
    let notifying: [UnsafeMutableRawPointer] =
      notifications.sorted { $0.value[0].agent.number < $1.value[0].agent.number }.map(\.key)
    return (lists.awaited.map(\.object) + notifying).count(where: releaseIfEmpty) > 0
  }

  func forget(_ object: UnsafeMutableRawPointer) {
    lists.forget(object)
  }
}
