import ExampleCluster
import Foundation
import Stillwater
import Testing

/// What a run's own disk costs.
func measureFiles(_ size: Size) async throws {
  let url = FileManager.default.temporaryDirectory.appending(
    path: "stillwater-benchmark-\(getpid())")
  defer { try? FileManager.default.removeItem(at: url) }
  let (data, count) = (Data(count: 4_096), size(300))
  try await Row(
    work: "An explored run that writes a file atomically", baseline: "that write, for real",
    target: 1
  ).compare(size) {
    await seconds(each: count) {
      _ = await Explorer(runs: count).run { _ in try data.write(to: url, options: .atomic) }
    }
  } against: {
    try await seconds(each: count) {
      for _ in 0..<count { try data.write(to: url, options: .atomic) }
    }
  }
}

/// How fast the example's three nodes run. Hosts need a worker, whose launch is part of the time.
func measureCluster(_ size: Size) async throws {
  let (work, count) = ("A simulated second of the three-node replicated log", size(100))
  guard size.wants(work) else { return }
  let time = try await timeInWorkers("anEntryEachSecond", count: count) / Double(count)
  print("| \(work) | \(formatSeconds(time)) | a real second | 1 s | \(Int(1 / time))× faster | |")
}

@Test(.simulated) private func anEntryEachSecond() async throws {
  let (sim, names) = (Simulation.current, ["a", "b", "c"])
  for name in names {
    _ = sim.host(name) { try Node(name, among: names, in: "/tmp", bug: nil) { _ in } }
  }
  let client = sim.host("client")
  for entry in 0..<TestsInWorkers.count {
    try await client.run { try Client(of: names).append("\(entry)") }
    await sim.advance(by: .seconds(1))
  }
}

private actor Register {
  private var value: Int = 0

  /// Writes the value if there is one, and gives what the register then holds.
  func apply(_ write: Int?) -> Int {
    value = write ?? value
    return value
  }
}

/// How long a register's history takes to check, if each of five clients always has a call under way.
func measureHistory(_ size: Size) async {
  let work = "Checking a history of 1,000 calls from five clients"
  guard size.wants(work) else { return }
  let history = OperationHistory<Int?, Int>()
  await simulate { sim in
    let (register, count) = (Register(), size(200))
    let clients = (0..<5).map { _ in
      Task { @Sendable in
        for _ in 0..<count {
          let command = Bool.random() ? Int.random(in: 0..<5) : nil
          _ = try await history.record(command) {
            try await sim.clock.sleep(for: .milliseconds(.random(in: 1...99)))
            let reply = await register.apply(command)
            try await sim.clock.sleep(for: .milliseconds(.random(in: 1...99)))
            return reply
          }
        }
      }
    }
    for client in clients { try await client.value }
  }
  let time = await seconds(each: 1) {
    history.expectLinearizable(from: 0) { state, command in
      state = command ?? state
      return state
    }
  }
  print("| \(work) | \(formatSeconds(time)) | | | | 1 s |")
}
