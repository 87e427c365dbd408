import Stillwater
import TestSupport

/// Holds Stillwater to its three promises on one correct program.
struct Trial {
  struct Problem: Error {
    enum Kind: String {
      case falseAlarm = "false alarm"
      case missedOutcome = "missed outcome"
      case badToken = "bad token"
    }

    let kind: Kind
    let details: String
  }

  enum Proof {
    /// The exhaustive search was complete, and had every outcome.
    case complete
    /// Some search found each real outcome.
    case found
    /// A real outcome was in no search, and none was complete.
    case undecided
  }

  private struct Reached: Error {}

  /// Real work may be late by any amount, so a timer must be free to overtake it.
  private static let drift = Duration.seconds(1)
  private static let sampledRuns = 20
  private static let exhaustiveRuns = 1_000
  private static let runsToChaseAnOutcome = 30_000

  let program: [Action]
  let seed: UInt64
  var realRuns = 10

  /// One program in eight shares its global actors with a task that is not simulated.
  func perform() async throws(Problem) -> Proof {
    let ordinary = seed % 8 == 0 ? Task.detached(operation: Self.ordinaryWork) : nil
    defer { ordinary?.cancel() }
    var real: Set<String> = []
    for _ in 0..<realRuns { real.insert(await Interpreter.outcome(of: program)) }

    let sampler = Explorer(runs: Self.sampledRuns, seed: seed)
    let sampled = try await search(with: sampler).seen
    let again = try await search(with: sampler).seen
    guard again == sampled else {
      throw Problem(kind: .badToken, details: "One seed gave \(sampled), and then \(again).")
    }
    try await checkToken(among: sampled, foundBy: sampler)

    let (outcome, seen) = try await search(with: Explorer(.exhaustive(), runs: Self.exhaustiveRuns))
    let missing = real.union(outcome.isExhaustive ? sampled : []).subtracting(seen)
    guard outcome.isExhaustive else { return try await chase(missing.subtracting(sampled)) }
    if let lost = missing.min() { throw missed(lost, by: outcome) }
    return .complete
  }

  @Sendable private static func ordinaryWork() async {
    while !Task.isCancelled {
      await Shared.shared.visit()
      await MainActor.run {}
    }
  }

  private func chase(_ outcomes: Set<String>) async throws(Problem) -> Proof {
    for wanted in outcomes.sorted() {
      let runs = Self.runsToChaseAnOutcome
      var last = try await search(with: Explorer(runs: runs, seed: seed), until: wanted).outcome
      if last.failure == nil {
        last = try await search(with: Explorer(.exhaustive(), runs: runs), until: wanted).outcome
      }
      if last.isExhaustive { throw missed(wanted, by: last) }
      guard last.failure == nil else { continue }
      guard await Climb.reaches(wanted, in: program, runs: runs, drift: Self.drift, seed: seed)
      else {
        print("\nSeed \(seed): no search had \(wanted), and none was complete.")
        print(program.outline.joined(separator: "\n"))
        return .undecided
      }
    }
    return .found
  }

  private func checkToken(among sampled: [String], foundBy explorer: Explorer) async throws(Problem)
  {
    let wanted = sampled[sampled.count - 1]
    let (outcome, seen) = try await search(with: explorer, until: wanted)
    guard let failure = outcome.failure else {
      throw Problem(kind: .badToken, details: "The same search had \(seen), and not \(wanted).")
    }
    let replayed = try await search(with: Explorer(.replay(failure.token)), until: wanted).seen
    guard replayed != [wanted] else { return }
    throw Problem(kind: .badToken, details: "\(failure.token) gave \(replayed), not \(wanted).")
  }

  private func search(with explorer: Explorer, until wanted: String? = nil) async throws(Problem)
    -> (outcome: Explorer.Outcome, seen: [String])
  {
    let seen = Log<String>()
    let outcome = await explorer.run(limits: .init(watchdog: .seconds(2)), drift: Self.drift) {
      _ in
      let outcome = await Interpreter.outcome(of: program)
      seen.add(outcome)
      if outcome == wanted { throw Reached() }
    }
    if let failure = outcome.failure, failure.kind != .threw {
      let kind: Problem.Kind = failure.kind == .diverged ? .badToken : .falseAlarm
      throw Problem(kind: kind, details: failure.description)
    }
    return (outcome, seen.entries)
  }

  private func missed(_ wanted: String, by outcome: Explorer.Outcome) -> Problem {
    Problem(kind: .missedOutcome, details: "No schedule gave \(wanted), in \(outcome.runs) runs.")
  }
}

extension Shared {
  fileprivate func visit() {}
}
