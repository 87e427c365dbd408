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

  private(set) var method: Explorer.Strategy.Method
  private(set) var runs: Int
  private(set) var seed: UInt64
  private(set) var shard: Shard = .whole
  /// The schedule to replay, if the method is `.replay`.
  private(set) var token: Token = Token(choices: [])
  let isInsideSteps: Bool
  private let drift: Duration
  private let isWholeTest: Bool

  init(_ explorer: Explorer, settings: RunSettings, options: SearchOptions) throws(Mistake) {
    method = explorer.strategy.method
    runs = explorer.runs
    seed = explorer.seed
    isInsideSteps = options.switching.isInsideSteps && CaptureSetup.seesInsideSteps
    drift = options.drift
    isWholeTest = settings.scope != .closure
    try Self.require(
      drift >= .zero, "`drift` cannot be negative. Pass zero or more, not \(options.drift).")
    try Self.require(runs > 0, "`runs` must be at least 1, not \(runs).")
    try Self.require(
      settings.stepLimit > 0 && settings.watchdogLimit > .zero,
      """
      Both limits must be more than zero, not \(settings.stepLimit) steps and \
      \(settings.watchdogLimit).
      """)
    switch method {
    case .pct(let depth):
      try Self.require(depth > 0, "The depth of `.pct` must be at least 1, not \(depth). Try 3.")
    case .exhaustive(let bound?):
      try Self.require(bound >= 0, "The bound of `.exhaustive` cannot be negative. Try 2.")
    case .replay(let text):
      token = try Self.decode(text, from: "The replay token")
    default: break
    }
    if options.readsEnvironment || isWholeTest { try applyReplayVariable() }
    if options.readsEnvironment { try applyEnvironment() }
  }

  func makeRuns(settings: RunSettings) -> RunSeries {
    let conditions: RunConditions = makeConditions()
    // An exhaustive search needs every run to draw the same random numbers.
    return RunSeries(
      settings: settings, strategy: makeStrategy(sharing: conditions.sharing),
      conditions: conditions, purpose: isReplay ? .trace() : isSingleRun ? .simulation : .search,
      varyingIn: isExhaustive || isSingleRun ? nil : shard)
  }

  private func makeConditions() -> RunConditions {
    var conditions: RunConditions = RunConditions()
    conditions.seed = seed
    // A test that was written for real threads counts on no order.
    conditions.isPatient = !isWholeTest
    if isSingleRun { return isReplay ? conditions.replaying(token) : conditions }
    conditions.drift = drift.saturatedNanoseconds
    conditions.isPatient = !isInsideSteps
    if isInsideSteps { conditions.sharing = Sharing(watchesEveryRun: isExhaustive) }
    return conditions
  }

  private func makeStrategy(sharing: Sharing?) -> any SearchStrategy {
    let sampler: (any StepPicker) -> Sampler = {
      Sampler([$0], attention: sharing == nil ? .none : .shared, seed: seed, shard: shard)
    }
    return switch method {
    case .fifo, .replay: Replay(token)
    case .portfolio: Sampler.portfolio(seed: seed, shard: shard, sharing: sharing)
    case .random: sampler(RandomWalk())
    case .pct(let depth): sampler(PCT(depth: depth))
    case .pos: sampler(POS())
    case .urw: sampler(URW())
    case .pileUp: sampler(PileUp())
    case .exhaustive(let bound): Exhaustive(bound: bound, shard: shard, sharing: sharing)
    }
  }

  var isExhaustive: Bool {
    if case .exhaustive = method { true } else { false }
  }

  /// Whether the plan is one given schedule, with nothing to search or reduce.
  var isSingleRun: Bool { method == .fifo || isReplay }

  var isReplay: Bool {
    if case .replay = method { true } else { false }
  }

  /// How many runs this process may make.
  var budget: Int { isSingleRun ? 1 : shard.share(of: runs) }

  private mutating func applyReplayVariable() throws(Mistake) {
    guard let text: String = Self.variable("STILLWATER_REPLAY") else { return }
    let decoded: Token = try Self.decode(text, from: "STILLWATER_REPLAY")
    if !isReplay { (method, token) = (.replay(text), decoded) }
  }

  private mutating func applyEnvironment() throws(Mistake) {
    if let text: String = Self.variable("STILLWATER_SEED") {
      guard let value: UInt64 = text == "random" ? Self.randomSeed : UInt64(text) else {
        throw Mistake(message: "STILLWATER_SEED must be a whole number or `random`, not `\(text)`.")
      }
      seed = value
    }
    if let text: String = Self.variable("STILLWATER_RUNS") {
      runs = Int(text) ?? 0
      try Self.require(runs > 0, "STILLWATER_RUNS must be a whole number above 0, not `\(text)`.")
    }
    if let text: String = Self.variable("STILLWATER_SHARD") {
      let numbers: [Int] = text.components(separatedBy: "/").map { Int(Int32($0) ?? 0) }
      try Self.require(
        numbers.count == 2 && 1 <= numbers[0] && numbers[0] <= numbers[1],
        "STILLWATER_SHARD must be `i/n` with i from 1 to n, such as `2/8`, not `\(text)`.")
      shard = Shard(index: numbers[0] - 1, count: numbers[1])
    }
  }

  /// One for the whole process, so that one number repeats every test.
  private static let randomSeed: UInt64 = {
    let seed: UInt64 = UInt64.random(in: 0..<1_000_000_000)
    writeToStandardError("Stillwater: searching with STILLWATER_SEED=\(seed)\n")
    return seed
  }()

  /// A variable that is blank counts as unset, as CI systems leave them.
  private static func variable(_ name: String) -> String? {
    guard let value: UnsafeMutablePointer<CChar> = getenv(name) else { return nil }
    let text: String = String(cString: value).trimmingCharacters(in: .whitespacesAndNewlines)
    return text.isEmpty ? nil : text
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
      let shown: String = text.count > 40 ? "\(text.prefix(40))…" : text
      throw Mistake(
        message: "\(source) \"\(shown)\" \(problem). Copy it from the last line of a report.")
    }
  }
}
