import StillwaterSearch

/// Runs a body under many schedules, and returns the first failure as a value.
///
/// `explore` is this, with the failure reported to the running test.
@available(Stillwater 1, *)
public struct Explorer: Sendable {
  /// How the schedules are chosen. More may be added.
  public struct Strategy: Hashable, Sendable {
    enum Method: Hashable {
      case fifo
      case search(SearchRecipe.Method)
      case replay(String)
    }

    let method: Method

    /// Whether it draws schedules at random, or replays one.
    package var isSampling: Bool {
      if case .search(.exhaustive) = method { false } else { method != .fifo }
    }

    /// One run, first in, first out: the schedule of `simulate`.
    public static let fifo: Strategy = Strategy(method: .fifo)
    /// First in, first out once, and then sampling strategies, each as often as it finds something new.
    public static let portfolio: Strategy = Strategy(method: .search(.portfolio))
    /// Any ready step, with equal probability.
    public static let random: Strategy = Strategy(method: .search(.random))

    package static let pos: Strategy = Strategy(method: .search(.pos))
    package static let pileUp: Strategy = Strategy(method: .search(.pileUp))

    /// Random priorities, aimed at bugs that need `depth` things to happen in a certain order.
    public static func pct(depth: Int) -> Strategy {
      Strategy(method: .search(.pct(depth: depth)))
    }

    /// Every schedule, or every one that departs from first in, first out at most `bound` times.
    public static func exhaustive(bound: Int? = nil) -> Strategy {
      Strategy(method: .search(.exhaustive(bound: bound)))
    }

    /// The schedule that a failure's token names. If an edit has moved the failure, a short search
    /// finds it again.
    public static func replay(_ token: String) -> Strategy {
      Strategy(method: .replay(token))
    }
  }

  /// Where a search may switch from one agent to another. More may be added.
  public struct Switching: Hashable, Sendable {
    let isInsideSteps: Bool

    /// Also inside synchronous code: at locks, shared variables and cancellation checks, and after
    /// work is made ready. Data races are reported.
    public static let anywhere: Switching = Switching(isInsideSteps: true)
    /// Only where a task suspends, and at blocking calls.
    public static let atSuspensions: Switching = Switching(isInsideSteps: false)
  }

  package let strategy: Strategy
  package let runs: Int?
  package let time: Duration?
  package let seed: UInt64

  /// Makes an explorer that stops at the first failure, after `runs` runs, or after `time` of real time. With
  /// neither, it goes on while it finds new orderings, up to a limit of work.
  public init<Seed: BinaryInteger>(
    _ strategy: Strategy = .portfolio, runs: Int? = nil, for time: Duration? = nil,
    seed: Seed = UInt64(0)
  ) {
    (self.strategy, self.runs, self.time) = (strategy, runs, time)
    self.seed = UInt64(truncatingIfNeeded: seed)
  }
}
