import Dispatch
import Stillwater
import Testing

@Suite struct SearchSettings {
  @Test func printsEachSchedule() async {
    await explore(.random, runs: 12) { sim in
      print("schedule", (0..<40).map { _ in sim.choose(from: ["0", "1"]) }.joined())
    }
  }

  @Test func printsItsCoverage() async {
    print(await explore(.exhaustive()) { sim in _ = sim.choose(from: [1, 2, 3]) })
  }

  @Test func trapsInDispatch() async {
    await explore { sim in
      if sim.choose(from: [false, true]) { DispatchGroup().leave() }
    }
  }

  @Test func crashes() async {
    await explore { sim in
      precondition(sim.choose(from: [1, 2]) == 1, "a crash on the second choice")
    }
  }
}
