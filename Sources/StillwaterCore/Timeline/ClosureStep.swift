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
