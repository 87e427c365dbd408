/// What lets go of work that the doubles have left pending, when a run winds down.
@available(Stillwater 1, *)
final class Cleanups: Model {
  private var actions: [() -> Void] = []

  init(run: Run) {}

  func add(_ action: @escaping () -> Void) {
    actions.append(action)
  }

  func dropPendingWork() {
    while let action: () -> Void = actions.popLast() { action() }
  }
}
