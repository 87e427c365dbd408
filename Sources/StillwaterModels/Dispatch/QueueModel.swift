import CInterpose
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// Dispatch queues. The real queue keeps its own settings, and a lane keeps its blocks.
final class QueueModel: ModelBase, Model {
  static let announcesUses: Bool = true

  private static let systemLabelPrefixes: [String] = [
    "URLSession<", "org.swift.URLSession", "org.swift.foundation.", "org.swift.HTTPCookieStorage",
    "org.HTTPCookieStorage", "org.stillwater.", "org.swift.XCTest",
  ]

  /// Each queue is retained, so that its address cannot come to mean another.
  private var lanes: [Address: Lane] = [:]
  private var isSystemQueue: [ResourceID: Bool] = [:]

  deinit {
    for queue in lanes.keys {
      stillwater_object_release(queue.pointer)
    }
  }

  /// Blocks that wait on a queue which is suspended, or held by a parked step.
  var neverRan: [Party] {
    let waiting = lanes.values.sorted { $0.id < $1.id }.flatMap(\.waiting)
    return waiting.filter { !$0.isParked && !$0.isTask && $0.work?.isWanted == true }
      .map { Party($0, "never ran") }
  }

  func dropPendingWork() {
    for lane in lanes.values.sorted(by: { $0.id < $1.id }) {
      run.discardWaiting(on: lane) { !$0.isParked && !$0.isTask }
    }
  }

  func lane(of queue: UnsafeMutableRawPointer) -> Lane {
    lanes[Address(queue)] ?? makeLane(of: queue)
  }

  func async(
    _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, isBarrier: Bool,
    group: UnsafeMutableRawPointer?
  ) {
    let lane = lane(of: queue)
    let work = QueuedBlock(
      block, on: lane, in: run, isBarrier: isBarrier, group: group, mayBeLeftOver: lane.isSuspended)
    run.postBlock(run.spawn(work), to: work.operation)
    pointAfterUse(of: lane)
  }

  func async(_ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, at time: UInt64) {
    let deadline = run.instant(of: time)
    // Dispatch drops a block that is due at no time.
    guard deadline != VirtualClock.never else { return }
    if XCTestWait.isWaiterQueue(labelled: stillwater_queue_label(queue)) {
      let wait = XCTestWait(watchdog: block, dueAt: deadline, in: run)
      run.model(RunLoopModel.self).callersLoop.begin(wait)
      if wait.deadline == VirtualClock.never { return }
    }
    let lane = lane(of: queue)
    let work = QueuedBlock(block, on: lane, in: run)
    run.postBlock(run.spawn(work), to: work.operation, at: deadline)
    pointAfterUse(of: lane)
  }

  func sync(_ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, isBarrier: Bool) {
    guard run.caller != nil else { return stillwater_block_call(block) }
    let lane = lane(of: queue)
    // Foundation guards its own state with `sync`. Switching there would only try Foundation.
    if !belongsToSystem(lane) { run.yield() }
    let access: Access = isBarrier || stillwater_work_item_is_barrier(block) ? .exclusive : .shared
    let work = ClosureWork(name: nil) { stillwater_block_call(block) }
    run.perform(work, on: lane, access: access)
  }

  /// Catches up with a queue that was suspended, resumed, activated or given a new target.
  func refresh(_ queue: UnsafeMutableRawPointer) {
    guard let lane = lanes[Address(queue)], lane.kind != .main, lane.kind != .globalQueue else {
      return
    }
    lane.retarget(to: targetLane(of: queue))
    lane.setSuspended(stillwater_object_is_suspended(queue))
  }

  /// The queue's lane, if the run has used it and it is not suspended.
  func runningLane(of queue: UnsafeMutableRawPointer) -> Lane? {
    lanes[Address(queue)].flatMap { $0.isSuspended ? nil : $0 }
  }

  func hasBlocksWaiting(on queue: UnsafeMutableRawPointer) -> Bool {
    lanes[Address(queue)]?.waiting.isEmpty == false
  }

  /// The point after a call that gives `lane` work, now or later, or lets it go on.
  func pointAfterUse(of lane: Lane) {
    if run.mayInterrupt && belongsToSystem(lane) { return }
    run.offerPoint()
  }

  private func belongsToSystem(_ lane: Lane) -> Bool {
    if let answer = isSystemQueue[lane.id] { return answer }
    guard lane.kind != .main, let queue = lane.counterpart else { return false }
    let label = String(cString: stillwater_queue_label(queue))
    let answer = Self.systemLabelPrefixes.contains(where: label.hasPrefix)
    isSystemQueue[lane.id] = answer
    return answer
  }

  private func makeLane(of queue: UnsafeMutableRawPointer) -> Lane {
    let lane: Lane
    if queue == stillwater_main_queue() {
      lane = run.mainLane
    } else if stillwater_object_target(queue) == nil {
      lane = run.makeLane(.globalQueue, for: queue, named: .text("a global queue"))
    } else {
      let kind: Lane.Kind = stillwater_queue_is_serial(queue) ? .serialQueue : .concurrentQueue
      lane = run.makeLane(kind, for: queue, named: .computed { Self.name(of: queue) })
    }
    stillwater_object_retain(queue)
    lanes[Address(queue)] = lane
    refresh(queue)
    return lane
  }

  /// A global queue orders nothing, so it does not count as a target.
  private func targetLane(of queue: UnsafeMutableRawPointer) -> Lane? {
    guard let target = stillwater_object_target(queue), stillwater_object_target(target) != nil
    else { return nil }
    return lane(of: target)
  }

  private static func name(of queue: UnsafeMutableRawPointer) -> String {
    let label = String(cString: stillwater_queue_label(queue))
    // These labels hold an address or a count, which would differ from one process to the next.
    if label.hasPrefix("NSOperationQueue 0x") { return "an OperationQueue" }
    if label.hasPrefix("URLSession<") || label.hasPrefix("org.swift.URL") {
      return Name.sessionQueue
    }
    return label.hasPrefix("org.swift.XCTest") ? "XCTest's queue" : "\"\(label)\""
  }
}
