import StillwaterSearch

/// Makes the scenario of each run from its number. The first are the smallest.
struct ScenarioPlanner {
  /// The search learns from one run where to switch in the next, so each scenario has a few.
  private static let runsOfEach: Int = 6
  /// From this scenario on, any size may come up.
  private static let fullyGrown: Int = 200

  private let menu: CallMenu
  private var generator: Generator
  /// From zero for the first scenarios up to three.
  private let growth: Int

  init(for menu: CallMenu, run: Int, seed: UInt64) {
    let number = run / Self.runsOfEach
    (self.menu, generator) = (menu, Generator(seed: Generator.value(at: number, seed: ~seed)))
    growth = number < 4 ? 0 : min(3, 1 + 2 * number / Self.fullyGrown)
  }

  mutating func makeScenario() -> Scenario {
    // Calls meet only if they have few arguments between them, and a long chain needs few operations.
    let argumentCount = [1, 2, 3, 4, .max][generator.next(below: 2 + growth)]
    var pool = menu.operations.filter { _ in growth == 0 || generator.next(below: 4) > 0 }
    if pool.isEmpty { pool = menu.operations }
    let callerCount = growth > 1 && generator.next(below: 3) == 0 ? 3 : 2
    var scenario = Scenario()
    scenario.parts[0] = calls(
      generator.next(below: 1 + min(4, 2 * growth)), from: pool, argumentCount)
    for caller in Scenario.callers.prefix(callerCount) {
      // Most bugs need one call to be overtaken by a few, so the first caller has fewer.
      let most = max(1, caller == 2 ? growth : growth - 1)
      scenario.parts[caller] = calls(1 + generator.next(below: most), from: pool, argumentCount)
    }
    let changes = calls(
      generator.next(below: 1 + min(2, growth)), from: menu.operations,
      min(argumentCount, .max - 1) + 1)
    scenario.parts[Scenario.after] = changes + probes(argumentCount)
    if growth > 1 && generator.next(below: 4) == 0 { overfill(&scenario) }
    return scenario
  }

  /// A container shows some damage only when it is full, which calls at random hardly ever make it. So one operation is
  /// called with each argument in turn, and before its last call the callers meet at one of the earlier ones.
  private mutating func overfill(_ scenario: inout Scenario) {
    let fillers = menu.operations.filter { $0.calls.count > 2 }
    guard !fillers.isEmpty else { return }
    let filler = fillers[generator.next(below: fillers.count)].calls
    let count = 2 + generator.next(below: min(filler.count - 2, Scenario.roles[0].room - 1))
    let argument = generator.next(below: count)
    scenario.parts[0] = Array(filler.prefix(count))
    for caller in Scenario.callers {
      scenario.parts[caller] = scenario.parts[caller].map { call in
        let calls = menu.operations.first { $0.calls.contains(call) }?.calls ?? call..<call + 1
        return calls.lowerBound + argument % calls.count
      }
    }
    scenario.parts[Scenario.after] = [filler.lowerBound + count] + probes(count)
  }

  private mutating func calls(_ count: Int, from pool: [CallMenu.Operation], _ argumentCount: Int)
    -> [Int]
  {
    (0..<count).map { _ in
      let calls = pool[generator.next(below: pool.count)].calls
      return calls.lowerBound + generator.next(below: min(calls.count, argumentCount))
    }
  }

  /// Shows the state: one operation with each of its first arguments, or again and again, or a few at random.
  private mutating func probes(_ argumentCount: Int) -> [Int] {
    let readers = menu.operations.filter(\.givesValue)
    guard !readers.isEmpty, generator.next(below: 3) > 0 else {
      return calls(
        1 + generator.next(below: 1 + growth), from: readers.isEmpty ? menu.operations : readers,
        argumentCount)
    }
    let calls = readers[generator.next(below: readers.count)].calls
    return (0...growth).map { calls.lowerBound + $0 % calls.count }
  }
}
