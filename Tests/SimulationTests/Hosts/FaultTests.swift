import Foundation
import StillwaterHTTP
import TestSupport
import Testing

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

@Suite struct FaultTests {
  @Test func aRunHasAtMostThreeAndMostHaveFewer() async {
    let counts = Log<Int>()
    await explore(runs: 200) { sim in counts.add((0..<50).count { _ in sim.fault("miss") }) }
    #expect(counts.entries.first == 0 && Set(counts.entries) == [0, 1, 2, 3])
    #expect(counts.entries.count { $0 <= 1 } > 120)
  }

  @Test(arguments: [2, 3]) func aRareFaultIsNotDrownedByACommonOne(lastTry: Int) async throws {
    let outcome = await Explorer(runs: 500).run { sim in
      for _ in 0..<200 { _ = sim.fault("cache miss") }
      if (0...lastTry).allSatisfy({ _ in sim.fault("timeout") }) { throw Bug() }
    }
    // Three tries can all fail, but four cannot.
    #expect((outcome.failure != nil) == (lastTry == 2))
    guard let failure = outcome.failure else { return }
    #expect(
      failure.text.contains("Body meets the fault \"timeout\" at FaultTests.swift")
        && !failure.text.contains("cache miss"))
    #expect(failure.token.count < 80)
  }

  @Test(arguments: [false, true]) func aRequestThatIsRetriedMayArriveTwice(isAllowed: Bool) async {
    let outcome = await Explorer(runs: 200).run { sim in
      if isAllowed { sim.faults = .requestFailure }
      let (http, url) = (HTTPStubs(), try #require(URL(string: "https://example.test/pay")))
      http.stub(.any, with: .text("paid"))
      while (try? await http.session.data(from: url)) == nil {}
      #expect(http.requests.count == 1)
    }
    #expect(
      outcome.failure?.text.contains("loses its connection before the") == (isAllowed ? true : nil))
  }

  #if INTERPOSED
    @Test(arguments: [Simulation.Faults.diskFull, .diskError], [false, true])
    func aFailedWriteRuinsAFileUnlessItIsAtomic(fault: Simulation.Faults, isAtomic: Bool) async {
      let outcome = await Explorer(runs: 100).run { sim in
        let url = URL(filePath: temporaryPath())
        defer { unlink(url.path) }
        try Data("old".utf8).write(to: url)
        sim.faults = fault
        let result = Result {
          try Data("new".utf8).write(to: url, options: isAtomic ? .atomic : [])
        }
        sim.faults = []
        sim.sometimes("it failed", (try? result.get()) == nil)
        #expect(try Data(contentsOf: url).count == 3)
      }
      #expect(outcome.failure?.kind == (isAtomic ? nil : .assertion), "\(outcome)")
    }

    @Test func aConnectionIsResetOnlyInASearch() async {
      let seen = Log<String>()
      await explore(runs: 40) { sim in
        sim.faults = .connectionReset
        seen.add(withConnection { [$0.send("x"), $1.read()] }.joined(separator: " "))
      }
      #expect(
        seen.entries.first == "1 x"
          && Set(seen.entries) == ["1 x", "1 ECONNRESET", "ECONNRESET ECONNRESET"])
    }
  #endif
}
