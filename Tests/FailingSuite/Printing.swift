import Stillwater
import TestSupport
import Testing

@Test(.explored(runs: 600)) func printsInAPassingSearch() {
  print("a passing run", Simulation.current.choose(from: [1, 2, 3]))
}

@Test func printsInAFailingSearch() async {
  await explore { sim in
    print("a failing search")
    if sim.choose(from: [false, true]) { throw Bug() }
  }
}
