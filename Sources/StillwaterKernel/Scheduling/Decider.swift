import StillwaterSearch

/// Puts a run's decisions to its strategy. A `nil` pick means that the run has diverged.
struct Decider {
  private(set) var chooser: Chooser
  /// Whether a pick has gone against the default since the last step began.
  var wasForced: Bool = false
  private var cancellable: [any CancellableWork] = []

  init(strategy: any SearchStrategy) {
    chooser = Chooser(strategy: strategy)
  }

  var mayCancel: Bool { !cancellable.isEmpty }

  mutating func allowCancelling(_ work: any CancellableWork) {
    cancellable.removeAll { $0 === work }
    cancellable.append(work)
  }

  /// One decision for each task that may still be cancelled, until one is.
  mutating func pickCancellation() -> (work: (any Work)?, hasDiverged: Bool) {
    cancellable.removeAll(where: \.isFinished)
    for (index, target) in cancellable.enumerated() {
      let pick: Int? = withUnsafePointer(to: Option(target.agent)) {
        chooser.pick(.cancellation, count: 2, options: UnsafeBufferPointer(start: $0, count: 1))
      }
      guard let pick = noting(pick) else { return (nil, true) }
      if pick == 1 { return (cancellable.remove(at: index).makeCancellation(), false) }
    }
    return (nil, false)
  }

  mutating func pickStep(from options: Deque<Option>) -> Int? {
    guard options.count > 1 else { return 0 }
    return noting(options.withBuffer { chooser.pick(.step, count: $0.count, options: $0) })
  }

  /// Whether an agent of higher priority gets to an actor before one that was admitted earlier.
  mutating func pickOvertaking() -> Int? {
    noting(pickValue(count: 2))
  }

  mutating func pickValue(count: Int) -> Int? {
    chooser.pick(.value, count: count, options: UnsafeBufferPointer(start: nil, count: 0))
  }

  private mutating func noting(_ pick: Int?) -> Int? {
    if pick != 0 { wasForced = true }
    return pick
  }
}
