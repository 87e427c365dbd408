import StillwaterRuntime

@available(Stillwater 1, *)
extension Simulation {
  /// What becomes of work that is unfinished when the body returns.
  public struct Leftovers: Hashable, Sendable {
    package let policy: RunSettings.LeftoverPolicy

    /// Fail with `.leak`. An assertion in that work has not run.
    public static let fail: Leftovers = Leftovers(policy: .fail)
    /// Cancel the tasks and let them end, and drop pending timers and blocks.
    ///
    /// A task that ignores its cancellation is still a leak.
    public static let cancel: Leftovers = Leftovers(policy: .cancel)
    /// Leave it as it is, never to run again and never to be freed.
    public static let abandon: Leftovers = Leftovers(policy: .abandon)
  }

  /// When to give up on a run.
  public struct Limits: Hashable, Sendable {
    /// The most steps that a run may take before it fails with `.stepLimit`.
    public var steps: Int
    /// The most real time that one step may take before the run fails with `.blocked`. On Linux, a step that
    /// computes gets that much processor time.
    public var watchdog: Duration

    /// Makes limits. Both must be more than zero.
    public init(steps: Int = 1_000_000, watchdog: Duration = .seconds(10)) {
      (self.steps, self.watchdog) = (steps, watchdog)
    }
  }
}
