#if INTERPOSED
  import CInterpose
  import Foundation

  /// One run's view of Dispatch. The real objects keep their own state, such as a semaphore's count.
  /// This keeps who waits for them, and everything that would have needed a real thread or timer.
  final class DispatchModel {
    private static let systemLabelPrefixes: [String] = [
      "URLSession<", "org.swift.URLSession", "org.swift.foundation.", "org.swift.HTTPCookieStorage",
      "org.HTTPCookieStorage", "org.stillwater.",
    ]

    unowned(unsafe) let run: Run
    let semaphores: Semaphores
    let groups: Groups
    let conditions: Conditions
    let sources: Sources
    let operations: Operations
    let loans: Loans = Loans()
    var mainOperationQueue: OperationQueue?
    /// Each queue is retained, so that its address cannot come to mean another.
    private var lanes: [UnsafeMutableRawPointer: Lane] = [:]
    @exclusivity(unchecked) private var lastUsed: (queue: UnsafeMutableRawPointer, lane: Lane)?
    /// Whether each queue belongs to the toolchain rather than to the code under test.
    private var isSystemQueue: [UnsafeMutableRawPointer: Bool] = [:]

    init(run: Run) {
      self.run = run
      semaphores = Semaphores(run: run)
      groups = Groups(run: run)
      conditions = Conditions(run: run)
      sources = Sources(run: run)
      operations = Operations(run: run)
    }

    deinit {
      for queue: UnsafeMutableRawPointer in lanes.keys {
        stillwater_object_release(queue)
      }
    }

    func lane(of queue: UnsafeMutableRawPointer) -> Lane {
      if let lastUsed, lastUsed.queue == queue { return lastUsed.lane }
      let lane: Lane = lanes[queue] ?? makeLane(of: queue)
      lastUsed = (queue, lane)
      return lane
    }

    /// Foundation guards its own state with `sync`. Switching there would only try Foundation.
    func belongsToSystem(_ queue: UnsafeMutableRawPointer) -> Bool {
      if let answer: Bool = isSystemQueue[queue] { return answer }
      let label: String = String(cString: stillwater_queue_label(queue))
      let answer: Bool = Self.systemLabelPrefixes.contains(where: label.hasPrefix)
      isSystemQueue[queue] = answer
      return answer
    }

    func suspensionChanged(of object: UnsafeMutableRawPointer, by change: Int) {
      if stillwater_object_is_queue(object) { loans.add(change, .suspension, of: object) }
      objectChanged(object)
    }

    /// A queue or source was suspended, resumed, activated, cancelled or given a new target.
    func objectChanged(_ object: UnsafeMutableRawPointer) {
      if let source: Source = sources[object] { return source.refresh(in: self) }
      guard let lane: Lane = lanes[object], case .queue = lane.real else { return }
      lane.retarget(to: targetLane(of: object))
      lane.setSuspended(stillwater_object_is_suspended(object))
    }

    /// Returns true for an object that must be kept, because releasing it would trap.
    func takeLastRelease(of object: UnsafeMutableRawPointer) -> Bool {
      let canBeSuspended: Bool = sources[object] != nil || stillwater_object_is_queue(object)
      sources.forget(object)
      loans.forget(object)
      guard canBeSuspended, stillwater_object_is_suspended(object) else { return false }
      // Blocks that are left on the queue say more, as a leak.
      if lanes[object]?.waiting.isEmpty != false {
        let message: String = """
          A queue or source was released while it was suspended or inactive. For real, this traps.
          """
        let parties: [Party] = [Party(run.currentStep, "released it", .here)]
        run.fail(Finding(.assertion, message, parties: parties, advice: ["Resume it first."]))
      }
      return true
    }

    /// Wakes whoever waits for a semaphore or group that a real thread has signalled or left.
    func noticeRealSignals() -> Bool {
      let wasSignalled: Bool = semaphores.noticeRealSignals()
      return groups.noticeRealLeaves() || wasSignalled
    }

    private func makeLane(of queue: UnsafeMutableRawPointer) -> Lane {
      if queue == stillwater_main_queue() { return run.mainLane }
      let lane: Lane
      if stillwater_object_target(queue) == nil {
        lane = Lane(in: run, width: .unlimited, real: .globalQueue(queue)) { "a global queue" }
      } else {
        let width: Lane.Width = stillwater_queue_is_serial(queue) ? .serial : .concurrent
        lane = Lane(in: run, width: width, real: .queue(queue)) { Self.name(of: queue) }
        lane.retarget(to: targetLane(of: queue))
        lane.setSuspended(stillwater_object_is_suspended(queue))
        run.lanes.append(lane)
      }
      stillwater_object_retain(queue)
      lanes[queue] = lane
      return lane
    }

    /// A global queue orders nothing, so it does not count as a target.
    private func targetLane(of queue: UnsafeMutableRawPointer) -> Lane? {
      guard let target: UnsafeMutableRawPointer = stillwater_object_target(queue),
        stillwater_object_target(target) != nil
      else { return nil }
      return lane(of: target)
    }

    private static func name(of queue: UnsafeMutableRawPointer) -> String {
      let label: String = String(cString: stillwater_queue_label(queue))
      // These labels hold an address or a count, which would differ from one process to the next.
      if label.hasPrefix("NSOperationQueue 0x") { return "an OperationQueue" }
      if label.hasPrefix("URLSession<") || label.hasPrefix("org.swift.URL") {
        return "a URLSession"
      }
      return "\"\(label)\""
    }
  }
#endif
