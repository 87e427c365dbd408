import Foundation
import ReplicatedLog
import Stillwater
import Synchronization
import Testing

/// Three nodes, each on a host of its own, and a host for their clients.
final class Cluster: Sendable {
  static let names = ["a", "b", "c"]

  let nodes: [Simulation.Host]
  private let clients: Simulation.Host
  private let sim: Simulation

  init(in sim: Simulation, bug: PlantedBug?) {
    let leaders = Mutex<[Int: String]>([:])
    (sim.network.latency, sim.network.jitter) = (.milliseconds(2), .milliseconds(40))
    nodes = Self.names.map { name in
      sim.host(name) {
        try Node(name, among: Self.names, in: "/tmp", bug: bug) { term in
          sim.note("leads term \(term)")
          let rival = leaders.withLock { $0.updateValue(name, forKey: term) }
          #expect(rival == nil, "Term \(term) has two leaders.")
        }
      }
    }
    (self.sim, clients) = (sim, sim.host("client"))
  }

  func append(_ entry: String) async throws {
    try await clients.run { try Client(of: Self.names).append(entry) }
  }

  func read() async throws -> [String] {
    try await clients.run { try Client(of: Self.names).read() }
  }

  /// Lets the search pick something that goes wrong.
  func makeTrouble() {
    switch sim.choose(from: ["nothing", "a partition", "a crash", "a blackout"]) {
    case "a partition":
      sim.network.partition(
        [nodes[0]], from: [nodes[1], nodes[2]], oneWay: sim.choose(from: [false, true]))
      nodes[0].clockOffset = sim.choose(from: [.zero, .seconds(-5)])
    case "a crash": sim.crashAnywhere(nodes[0], .powerLoss)
    case "a blackout":
      for node in nodes { node.crash(.powerLoss) }
      for node in nodes { node.restart() }
    default: break
    }
  }
}
