import Foundation
import Stillwater
import StillwaterRuntime
import TestSupport
import Testing

@Suite struct SearchSettings {
  @Test func printsEachSchedule() async {
    var schedules: [String] = []
    await explore(.random, runs: 12) { sim in
      schedules.append((0..<40).map { _ in sim.choose(from: ["0", "1"]) }.joined())
    }
    for schedule in schedules { print("schedule", schedule) }
  }

  @Test func printsItsCoverage() async {
    print(await explore(.exhaustive()) { sim in _ = sim.choose(from: [1, 2, 3]) })
  }

  @Test(arguments: [Explorer.Switching.anywhere, .atSuspensions])
  func choosesWhereToSwitch(_ switching: Explorer.Switching) async {
    await simulate { _ in }
    await explore(switching: switching) { _ in }
  }

  @Test(arguments: ["ann", "bob"]) func failsTwiceAlike(user: String) async {
    for _ in 0..<2 { await simulate { _ in Task { try await Task.sleep(for: .seconds(1)) } } }
  }

  @Test func crashes() async {
    await explore { sim in
      guard sim.choose(from: [1, 2]) == 2 else { return }
      UnsafeMutablePointer<Int>(bitPattern: 8)?.pointee = 1
    }
  }

  @Test func damagesTheHeap() async {
    await explore { sim in
      guard sim.choose(from: [1, 2]) == 2 else { return }
      // The optimizer would drop an allocation that goes nowhere.
      let memory = sim.choose(from: [strdup("freed twice")])
      for _ in 0..<sim.choose(from: [2]) { free(memory) }
    }
  }

  @Test func trapsOnARealThread() async {
    await explore { sim in
      guard sim.choose(from: [1, 2]) == 2 else { return }
      try await sim.outside { () -> Void in fatalError("on a real thread") }
    }
  }
}

@Test(.explored(for: .seconds(6))) func searchesForSixSeconds() {
  _ = Simulation.current.choose(from: [1, 2])
}

/// The first run gets no processor for seven seconds, and a second one like it would pass the budget's limit.
@Test func searchesOnABusyMachine() async {
  let hasWaited = Flag()
  let outcome = await Explorer().run(limits: .init(watchdog: generous)) { sim in
    if !hasWaited.isSet { withoutCapture { usleep(7_000_000) } }
    hasWaited.set()
    _ = sim.choose(from: [1, 2])
  }
  #expect(outcome.failure == nil && outcome.runs > 1, "\(outcome)")
}

@Suite(.explored(runs: 3_000)) struct GoalsInWorkers {
  /// Most legs of the search do not get there.
  @Test func reachesARareGoal() async throws {
    let sim = Simulation.current
    sim.sometimes("rare", sim.choose(from: Array(0..<700)) == 5)
    async let first: Void = sim.clock.sleep(for: .milliseconds(100))
    try await sim.clock.sleep(for: .milliseconds(101))
    try await first
  }

  @Test func missesItsGoal() {
    Simulation.current.sometimes("never", Simulation.current.choose(from: [1, 2]) == 3)
  }
}
