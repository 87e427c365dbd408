import Foundation
import Ledger
import Stillwater
import Testing

/// Each run has ports of its own, so parallel tests can all use this one.
private let port: UInt16 = 7000

@Suite struct LedgerTests {
  private func addTwoEntries(_ framing: Framing) throws {
    let server = try LedgerServer(port: port, framing: framing)
    defer { server.stop() }
    let client = LedgerClient(port: port)
    #expect(client.record("rent", amount: 900) == "900")
    #expect(client.record("food", amount: 250) == "1150")
  }

  @Test func addsUpWhereverReadsAreSplit() async {
    await explore(runs: 200) { _ in try addTwoEntries(.atNewlines) }
  }

  @Test func oneRunMissesAShortRead() async {
    await simulate { _ in try addTwoEntries(.oneLineForEachRead) }
  }

  @Test func aSearchFindsIt() async {
    let outcome = await Explorer().run { _ in try addTwoEntries(.oneLineForEachRead) }
    #expect(outcome.failure?.kind == .assertion, "\(outcome)")
  }

  @Test func outlastsAnHourOfPartition() async {
    // With latency, the client's close is still on its way when the body returns.
    await explore(runs: 20, leftovers: .cancel) { sim in
      let server = try LedgerServer(port: port)
      defer { server.stop() }
      let client = LedgerClient(port: port)
      sim.network.latency = .milliseconds(50)
      #expect(client.record("rent", amount: 900) == "900")

      sim.network.partition(port: port)
      DispatchQueue.global().asyncAfter(deadline: .now() + 3_600) { sim.network.heal(port: port) }

      #expect(client.record("food", amount: 250) == "1150")
      #expect(client.connectionCount == 2)
      #expect((.seconds(3_600) ... .seconds(3_661)).contains(sim.elapsed))
    }
  }

  @Test func reconnectsAfterAReset() async {
    await simulate { sim in
      let server = try LedgerServer(port: port)
      defer { server.stop() }
      let client = LedgerClient(port: port)
      #expect(client.record("rent", amount: 900) == "900")
      sim.network.reset(port: port)
      #expect(client.record("food", amount: 250) == "1150")
      #expect(client.connectionCount == 2)
    }
  }
}
