#if INTERPOSED
  import CInterpose

  // Answers to "which queue is this?".
  extension Run {
    func isOn(_ queue: UnsafeMutableRawPointer) -> Bool {
      heldLanes.contains { (lane: Lane) -> Bool in
        var candidate: UnsafeMutableRawPointer? = lane.queue
        while let current: UnsafeMutableRawPointer = candidate, current != queue {
          candidate = stillwater_object_target(current)
        }
        return candidate != nil
      }
    }

    /// Where `dispatchPrecondition` or `MainActor.assumeIsolated` would trap, this fails the run.
    func check(_ check: StillwaterQueueCheck, queue: UnsafeMutableRawPointer) {
      let expectation: String
      switch check {
      case .on:
        if isOn(queue) { return }
        expectation = "on"
      case .barrier:
        if isOn(queue) && isAlone(on: queue) { return }
        expectation = "as a barrier on"
      case .notOn:
        if !isOn(queue) { return }
        expectation = "anywhere but on"
      }
      let isMain: Bool = queue == stillwater_main_queue()
      let label: String = isMain ? "main" : "\"\(String(cString: stillwater_queue_label(queue)))\""
      let actual: String = currentLane?.name ?? "no queue"
      stop(
        with: Finding(
          .assertion,
          "Code that must run \(expectation) \(label) ran on \(actual). For real, this traps.",
          parties: [Party(currentStep, "checked its queue", .here)]))
      haltStep()
    }

    private func isAlone(on queue: UnsafeMutableRawPointer) -> Bool {
      stillwater_queue_is_serial(queue) || dispatchModel?.lane(of: queue).exclusiveHolder != nil
    }
  }

  extension Lane {
    /// The real queue that this lane stands for.
    var queue: UnsafeMutableRawPointer? {
      switch real {
      case .main: stillwater_main_queue()
      case .queue(let queue), .globalQueue(let queue): queue
      case .none, .actor: nil
      }
    }
  }
#endif
