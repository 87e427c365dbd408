import StillwaterKernel

/// A closure on the timeline: a block of `sim.queue`, a timer of one of our doubles, a deinit.
@available(Stillwater 1, *)
package final class ClosureWork: Work, Reportable, @unchecked Sendable {
  package let name: String?
  package let place: Place
  package var isPlumbing: Bool = false
  package var announcesUses: Bool = false
  private var body: (() -> Void)?

  package init(name: String?, place: Place = .unknown, _ body: @escaping () -> Void) {
    (self.name, self.place, self.body) = (name, place, body)
  }

  package var isWanted: Bool { body != nil }

  /// Keeps the closure from running, and lets go of it.
  func cancel() {
    // Releasing the closure may run the user's code, which must not find `body` in use.
    _ = body.take()
  }

  package func perform() {
    body.take()?()
  }
}
