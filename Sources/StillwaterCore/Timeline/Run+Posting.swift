// The ways in which a step gets onto the timeline.
@available(Stillwater 1, *)
extension Run {
  /// Puts a step in its lane's order, or makes it ready if it has no lane.
  func post(_ step: Step) {
    step.serial = newSerial()
    if let lane: Lane = step.lane {
      lane.submit(step)
    } else {
      ready.append(step)
    }
  }

  /// Makes a step ready as the default pick: it continues what has just run.
  func postFirst(_ step: Step) {
    step.serial = newSerial()
    ready.prepend(step)
  }

  /// Sends a step towards its lane. It may arrive at any point from now on, as a real hop may.
  func postApproaching(_ step: Step) {
    step.serial = newSerial()
    step.isApproaching = true
    ready.append(step)
  }

  /// Posts a block, which counts as its queue's work if that is serial.
  func postBlock(_ step: Step, on lane: Lane, at deadline: Int64? = nil) {
    step.lane = lane
    if case .serial = lane.width {
      if lane.agent == 0 { lane.agent = step.agent }
      step.agent = lane.agent
    }
    if let deadline, deadline > now {
      timers.insert(step, deadline: deadline)
    } else {
      post(step)
    }
  }

  /// Fires a step at `deadline`, or at once if that has passed.
  func setTimer(_ step: Step, at deadline: Int64) {
    if deadline > now {
      timers.insert(step, deadline: deadline)
    } else {
      step.fire()
    }
  }

  /// Posts a step whose timer has fired.
  func postDue(_ step: Step) {
    guard let lane: Lane = step.lane else { return post(step) }
    if case .unlimited = lane.width { return post(step) }
    if lane.timerArrival == nil {
      // With nothing else due, nothing can reach the lane first.
      guard ready.count > 0 || timers.firstDeadline <= now else { return post(step) }
      let arrival: TimerArrival = TimerArrival(continuing: step)
      lane.timerArrival = arrival
      post(arrival)
    }
    lane.timerArrival?.steps.append(step)
  }
}
