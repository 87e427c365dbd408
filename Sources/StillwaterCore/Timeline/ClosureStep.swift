/// A closure on the timeline: a block of `sim.queue`, a timer of one of our doubles, a cancellation.
@available(Stillwater 1, *)
final class ClosureStep: Step {
  private var work: (() -> Void)?
  private let label: String?
  private let origin: Place

  init(in run: Run, name: String?, place: Place, work: @escaping () -> Void) {
    self.work = work
    label = name
    origin = place
    super.init(in: run)
  }

  /// Keeps the closure from running, and lets go of it.
  func cancel() {
    isCancelled = true
    work = nil
  }

  override func perform() {
    let work: (() -> Void)? = self.work
    self.work = nil
    work?()
  }

  override var name: String? { label }
  override var place: Place { origin }
}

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
