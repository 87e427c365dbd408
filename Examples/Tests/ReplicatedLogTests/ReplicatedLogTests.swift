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

  private enum Command {
    case append(String)
    case read
  }

  /// The same with two clients at once, and a model in place of checks that are written by hand.
  private func recordHistory(on sim: Simulation, bug: PlantedBug?) async {
    let (cluster, history) = (Cluster(in: sim, bug: bug), OperationHistory<Command, [String]>())
    await sim.advance(by: .milliseconds(500))
    cluster.makeTrouble()
    await withDiscardingTaskGroup { group in
      for client in ["x", "y"] {
        group.addTask(name: client) {
          _ = try? await history.record(.append(client)) {
            try await cluster.append(client)
            return []
          }
          _ = try? await history.record(.read, cluster.read)
        }
      }
    }
    history.expectLinearizable(from: []) { (log: inout [String], command) in
      guard case .append(let entry) = command else { return log }
      log.append(entry)
      return []
    }
  }

  @Test(.explored(runs: 100)) func itsHistoryIsLinearizable() async {
    await recordHistory(on: .current, bug: nil)
  }

  @Test(.ownProcess) func aStaleReadIsNot() async {
    let outcome = await Explorer().run { await recordHistory(on: $0, bug: .staleLease) }
    #expect(outcome.failure?.description.contains("No order of these calls") == true, "\(outcome)")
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
