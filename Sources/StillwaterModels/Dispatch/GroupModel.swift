import CInterpose
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// `DispatchGroup`, and through it `DispatchWorkItem.wait` and `notify`. The real group keeps the
/// count, and this keeps what waits for it to reach zero.
final class GroupModel: ModelBase, Model {
  static let announcesUses: Bool = true

  private typealias Notification = (agent: Agent, block: QueuedBlock)

  private lazy var lists: WaitLists = WaitLists(named: "a group", in: run)
  /// A group is retained while it is in here.
  private var notifications: [UnsafeMutableRawPointer: [Notification]] = [:]

  var neverRan: [Party] {
    notifications.values.joined().map(\.agent).sorted { $0.number < $1.number }
      .map { Party($0, "never ran") }
  }

  func isAwaited(_ group: UnsafeMutableRawPointer) -> Bool {
    lists[group]?.first != nil || notifications[group] != nil
  }

  /// Returns false on a timeout.
  func wait(for group: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
    run.yield()
    run.announce(.touch(entries(of: group)))
    defer { run.announce(.receive(.object(group))) }
    if stillwater_group_is_empty(group) { return true }
    let deadline = run.instant(of: time)
    return run.wait(in: lists.list(for: group), until: deadline)
      || SystemRace(in: run).beatsTimeout { stillwater_group_is_empty(group) }
  }

  func notify(
    _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer,
    when group: UnsafeMutableRawPointer
  ) {
    let queues = run.model(QueueModel.self)
    let lane = queues.lane(of: queue)
    let work = QueuedBlock(block, on: lane, in: run)
    if notifications[group] == nil { stillwater_object_retain(group) }
    notifications[group, default: []].append((run.spawn(work), work))
    run.announce(.touch(entries(of: group)))
    if stillwater_group_is_empty(group) { run.announce(.touch(.object(group))) }
    if !releaseIfEmpty(group) { run.announce(.effect) }
    queues.pointAfterUse(of: lane)
  }

  func didEnter(_ group: UnsafeMutableRawPointer) {
    run.announce(.touch(entries(of: group), .shared))
    // Had the others all left first, whoever waits would have gone on.
    if isAwaited(group) { run.announce(.touch(.object(group))) }
  }

  func didLeave(_ group: UnsafeMutableRawPointer) {
    run.announce(.send(.object(group), .shared))
    if releaseIfEmpty(group) { run.offerPoint() } else { run.announce(.effect) }
  }

  /// Returns whether anything was waiting for the group, and can now go on.
  @discardableResult
  func releaseIfEmpty(_ group: UnsafeMutableRawPointer) -> Bool {
    guard isAwaited(group), stillwater_group_is_empty(group) else { return false }
    run.announce(.gather(.object(group)))
    if let list = lists[group] { run.wakeAll(in: list) }
    guard let due = notifications.removeValue(forKey: group) else { return true }
    for (agent, block) in due {
      run.postBlock(agent, to: block.operation)
    }
    stillwater_object_release(group)
    return true
  }

  func dropPendingWork() {
    let dropped = exchange(&notifications, with: [:])
    for (agent, block) in dropped.values.joined().sorted(by: { $0.agent.number < $1.agent.number })
    {
      if agent.boot == nil { block.discard() }
      run.withdraw(agent)
    }
    for group in dropped.keys { stillwater_object_release(group) }
  }

  func noticeRealThreads() -> Bool {
    let notifying =
      notifications.sorted { $0.value[0].agent.number < $1.value[0].agent.number }.map(\.key)
    return (lists.awaited.map(\.object) + notifying).count(where: releaseIfEmpty) > 0
  }

  func forget(_ object: UnsafeMutableRawPointer) {
    lists.forget(object)
  }

  /// A wait conflicts with entering the group, but until the last has left, not with leaving it. So those two are
  /// told apart, by a second address in the same object.
  private func entries(of group: UnsafeMutableRawPointer) -> Channel { .object(group + 1) }
}
