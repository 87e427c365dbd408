import Foundation
import StillwaterDispatch
import StillwaterRuntime
import StillwaterSearch

/// An explorer's arguments and the environment's, checked and combined.
@available(Stillwater 1, *)
package struct SearchPlan {
  package struct Mistake: Error {
    package let message: String
  }

  /// The search to make. A replay falls back on it, if its token no longer fits.
  private(set) var recipe: SearchRecipe
  private(set) var runs: Int?
  private(set) var time: Duration?
  private(set) var hasDefaultBudget: Bool = false
  private(set) var regressions: [Token] = []
  /// It is set only if the search is to replay a token.
  private(set) var token: Token?
  /// The row of that token's trace before which a debugger is to stop.
  private(set) var rowToBreakAt: Int?
  /// Whether the plan is one run, first in, first out, with nothing to search or reduce.
  private(set) var isSingleRun: Bool = false
  /// False for `simulate`, and for a test that is simulated as a whole.
  let isSearch: Bool
  /// Whether a token that no longer gives its failure is followed loosely, and searched around. A process that
  /// confirms a failure must not, since its second run is no longer in a new process.
  let climbsLadder: Bool

  init(_ explorer: Explorer, settings: RunSettings, options: SearchOptions) throws(Mistake) {
    (runs, time, isSearch) = (explorer.runs, explorer.time, options.readsEnvironment)
    climbsLadder = isSearch && options.supervisor?.tokenToConfirm == nil
    recipe = SearchRecipe(
      .portfolio, seed: explorer.seed,
      isInsideSteps: options.switching.isInsideSteps && CaptureSetup.seesInsideSteps,
      drift: options.drift.saturatedNanoseconds)
    try Self.require(
      options.drift >= .zero, "`drift` cannot be negative. Pass zero or more, not \(options.drift)."
    )
    try Self.require(runs ?? 1 > 0, "`runs` must be at least 1, not \(runs ?? 0).")
    try Self.require(
      time ?? .seconds(1) > .zero,
      "The time in `for:` must be more than zero, not \(time ?? .zero).")
    try Self.require(
      !options.knownRaces.contains(""),
      "A name in `knownRaces` is empty. Pass it as a report does, such as `Cache.entries`.")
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
    let isOfThisCase = { (token: Token) in
      guard let other = token.testCase, let own = settings.nameCase() else { return true }
      return other.parts[0] != own.parts[0] || other == own
    }
    if options.supervisor?.tokenToConfirm == nil, token.map(isOfThisCase) == false { token = nil }
    for text in options.regressions {
      regressions.append(try Self.decode(text, from: "The token in `regressions`"))
    }
    regressions = regressions.filter(isOfThisCase)
    if token != nil { (isSingleRun, recipe.method) = (false, .portfolio) }
    if token != nil, options.supervisor?.tokenToConfirm == nil,
      let text = Variables.value(of: "STILLWATER_BREAK")
    {
      rowToBreakAt = Int(text)
      try Self.require(
        rowToBreakAt ?? 0 > 0,
        "STILLWATER_BREAK must be the number of a step in the trace, such as `12`, not `\(text)`.")
    }
    if isSearch { try applyEnvironment() }
    if options.round > 0 { recipe.seed = Generator.value(at: options.round, seed: recipe.seed) }
    hasDefaultBudget = runs == nil && time == nil && !isSingleRun
    time = time ?? options.cap
  }

  /// What is wrong with the variables that every search reads, if anything.
  package static var mistakeInEnvironment: String? {
    var options = SearchOptions()
    options.readsEnvironment = true
    let settings = RunSettings(
      location: .unknown, leftovers: .fail, stepLimit: 1, watchdogLimit: .seconds(1)
    ) { _ in }
    do { _ = try SearchPlan(Explorer(), settings: settings, options: options) } catch {
      return error.message
    }
    return nil
  }

  /// The most runs that this machine may make.
  var runLimit: Int { isSingleRun ? 1 : runs.map(recipe.shard.share) ?? .max }

  /// An exhaustive search goes on from what all its runs have shown, and so does one that is to stop when they show
  /// nothing new. Neither can be cut into legs.
  var hasLegs: Bool { !isSingleRun && !recipe.isExhaustive && !hasDefaultBudget && runLimit > 0 }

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
    let (runsText, timeText) = (
      Variables.value(of: "STILLWATER_RUNS"), Variables.value(of: "STILLWATER_TIME")
    )
    if runsText != nil || timeText != nil {
      (runs, time) = (
        runsText.map { Int($0) ?? 0 }, timeText.map { Duration(written: $0) ?? .zero }
      )
    }
    try Self.require(
      runs ?? 1 > 0, "STILLWATER_RUNS must be a whole number above 0, not `\(runsText ?? "")`.")
    try Self.require(
      time ?? .seconds(1) > .zero,
      "STILLWATER_TIME must be a time above 0, such as `90s`, `10m` or `8h`, not `\(timeText ?? "")`."
    )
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

  package static func decode(_ text: String, from source: String) throws(Mistake) -> Token {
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
        message: "\(source) \"\(shown)\" \(problem). Copy it from the end of a report.")
    }
  }
}
