import Foundation
import StillwaterDispatch
import StillwaterRuntime
import StillwaterSearch

/// An explorer's arguments and the environment's, checked and combined.
@available(Stillwater 1, *)
struct SearchPlan {
  struct Mistake: Error {
    let message: String
  }

  /// The search to make. A replay falls back on it, if its token no longer fits.
  private(set) var recipe: SearchRecipe
  private(set) var runs: Int
  /// Set for a replay.
  private(set) var token: Token?
  /// Whether the plan is one run, first in, first out, with nothing to search or reduce.
  private(set) var isSingleRun: Bool = false
  /// False for `simulate`, and for a test that is simulated as a whole.
  let isSearch: Bool
  /// Whether a token that no longer gives its failure is followed loosely, and searched around. A process that
  /// confirms a failure must not, since its second run is no longer in a new process.
  let climbsLadder: Bool

  init(_ explorer: Explorer, settings: RunSettings, options: SearchOptions) throws(Mistake) {
    (runs, isSearch) = (explorer.runs, options.readsEnvironment)
    climbsLadder = isSearch && options.supervisor?.tokenToConfirm == nil
    recipe = SearchRecipe(
      .portfolio, seed: explorer.seed,
      isInsideSteps: options.switching.isInsideSteps && CaptureSetup.seesInsideSteps,
      drift: options.drift.saturatedNanoseconds)
    try Self.require(
      options.drift >= .zero, "`drift` cannot be negative. Pass zero or more, not \(options.drift)."
    )
    try Self.require(runs > 0, "`runs` must be at least 1, not \(runs).")
    try Self.require(
      settings.stepLimit > 0 && settings.watchdogLimit > .zero,
      """
      Both limits must be more than zero, not \(settings.stepLimit) steps and \
      \(settings.watchdogLimit).
      """)
    switch explorer.strategy.method {
    case .fifo: isSingleRun = true
    case .replay(let text): token = try Self.decode(text, from: "The replay token")
    case .search(.pct(let depth)) where depth < 1:
      throw Mistake(message: "The depth of `.pct` must be at least 1, not \(depth). Try 3.")
    case .search(.exhaustive(let bound?)) where bound < 0:
      throw Mistake(message: "The bound of `.exhaustive` cannot be negative. Try 2.")
    case .search(let method): recipe.method = method
    }
    if let text = options.supervisor?.tokenToConfirm {
      token = try Self.decode(text, from: "The token")
    } else if isSearch || settings.scope != .closure,
      let text = Variables.value(of: "STILLWATER_REPLAY")
    {
      let decoded = try Self.decode(text, from: "STILLWATER_REPLAY")
      token = token ?? decoded
    }
    // The other cases of a parameterized test go on as if there were no token.
    if options.supervisor?.tokenToConfirm == nil, let other = token?.testCase,
      let own = settings.nameCase(), other.parts[0] == own.parts[0],
      other != own
    {
      token = nil
    }
    if token != nil { (isSingleRun, recipe.method) = (false, .portfolio) }
    if isSearch { try applyEnvironment() }
  }

  /// How many runs this process may make.
  var budget: Int { isSingleRun ? 1 : recipe.shard.share(of: runs) }

  /// An exhaustive search goes on from what all its runs have shown, so it cannot be cut into legs.
  var hasLegs: Bool { !isSingleRun && !recipe.isExhaustive && budget > 0 }

  func makeRuns(of leg: Range<Int>, settings: RunSettings) -> RunSeries {
    guard isSingleRun else { return RunSeries(recipe.leg(leg), settings: settings) }
    var conditions = RunConditions()
    conditions.seed = recipe.seed
    // A test that was written for real threads counts on no order.
    conditions.isPatient = settings.scope == .closure
    return RunSeries(Replay(), settings: settings, conditions: conditions, purpose: .simulation)
  }

  private mutating func applyEnvironment() throws(Mistake) {
    if let text = Variables.value(of: "STILLWATER_SEED") {
      guard let value = text == "random" ? Variables.randomSeed : UInt64(text) else {
        throw Mistake(message: "STILLWATER_SEED must be a whole number or `random`, not `\(text)`.")
      }
      recipe.seed = value
    }
    if let text: String = Variables.value(of: "STILLWATER_RUNS") {
      runs = Int(text) ?? 0
      try Self.require(runs > 0, "STILLWATER_RUNS must be a whole number above 0, not `\(text)`.")
    }
    if let text: String = Variables.value(of: "STILLWATER_SHARD") {
      let numbers: [Int] = text.components(separatedBy: "/").map { Int(Int32($0) ?? 0) }
      try Self.require(
        numbers.count == 2 && 1 <= numbers[0] && numbers[0] <= numbers[1],
        "STILLWATER_SHARD must be `i/n` with i from 1 to n, such as `2/8`, not `\(text)`.")
      if token == nil { recipe.shard = Shard(index: numbers[0] - 1, count: numbers[1]) }
    }
  }

  private static func require(_ holds: Bool, _ message: @autoclosure () -> String) throws(Mistake) {
    if !holds { throw Mistake(message: message()) }
  }

  private static func decode(_ text: String, from source: String) throws(Mistake) -> Token {
    do {
      return try Token(decoding: text)
    } catch {
      let problem: String =
        switch error {
        case .empty: "is empty"
        case .malformed: "is not a whole Stillwater token"
        case .damaged: "has been cut, added to or mistyped"
        case .unknownVersion(let version):
          "has version \(version), which this release of Stillwater cannot read"
        }
      let shown = text.count > 40 ? "\(text.prefix(40))…" : text
      throw Mistake(
        message: "\(source) \"\(shown)\" \(problem). Copy it from the last line of a report.")
    }
  }
}
