/// Bookkeeping that happens the moment its timer is due, rather than as a step of its own.
@available(Stillwater 1, *)
final class Alarm: Step {
  private let action: () -> Void

  init(for owner: Step, action: @escaping () -> Void) {
    self.action = action
    super.init(continuing: owner)
  }

  override func fire() {
    action()
  }
}

/// The timers that are due on one lane at one instant. They keep their order, but other work that
/// is due at that instant may reach the lane before them.
@available(Stillwater 1, *)
final class TimerArrival: Step {
  var steps: [Step] = []

  override func perform() {
    steps.first?.lane?.timerArrival = nil
    for step: Step in steps {
      run.post(step)
    }
  }
}
