import ReplicatedLog
import Stillwater
import Testing

@Suite struct ReplicatedLogTests {
  /// Whatever goes wrong, a read has every entry whose append had been acknowledged.
  private func appendThroughTrouble(on sim: Simulation, bug: PlantedBug?) async throws {
    let cluster = Cluster(in: sim, bug: bug)
    var acknowledged: [String] = []
    if (try? await cluster.append("first")) != nil { acknowledged.append("first") }
    cluster.makeTrouble()
    if (try? await cluster.append("second")) != nil { acknowledged.append("second") }
    guard let entries = try? await cluster.read() else { return }
    #expect(acknowledged.allSatisfy(entries.contains), "The log has \(entries).")
    sim.sometimes("both were acknowledged", acknowledged.count == 2)
  }

  @Test(.explored(runs: 100)) func noAcknowledgedEntryIsLost() async throws {
    try await appendThroughTrouble(on: .current, bug: nil)
  }

  @Test(.ownProcess, arguments: PlantedBug.allCases) func onlyASearchFindsIt(_ bug: PlantedBug)
    async
  {
    await simulate { try await appendThroughTrouble(on: $0, bug: bug) }
    let outcome = await Explorer().run { try await appendThroughTrouble(on: $0, bug: bug) }
    #expect(outcome.failure?.kind == .assertion, "\(outcome)")
  }
}
