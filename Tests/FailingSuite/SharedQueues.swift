#if INTERPOSED
  import Foundation
  import Stillwater
  import Testing

  /// A run waits for real work while a step of its own has a queue that other runs want. That needs a
  /// process of its own, where no other test decides which run is next.
  @Suite(.serialized) struct SharedQueues {
    let first = DispatchQueue(label: "first")
    let second = DispatchQueue(label: "second")

    @Test func aHolderIsNotKeptBehindTheRunsThatWaitForIt() async {
      await besideRivals(count: 12) { sim, letRivalsIn in
        try await holding(first, in: sim) {
          try await sim.outside {
            letRivalsIn()
            try await Task.sleep(for: .milliseconds(1_200))
          }
          for _ in 0..<10 { try await sim.outside { try await Task.sleep(for: .milliseconds(5)) } }
        }
      } rival: { _ in
        first.sync {}
      }
    }

    @Test func twoRunsDoNotEachHoldWhatTheOtherWants() async {
      await besideRivals(count: 1) { sim, letRivalsIn in
        try await holding(first, in: sim) {
          try await sim.outside {
            letRivalsIn()
            try await Task.sleep(for: .milliseconds(20))
          }
          second.sync {}
        }
      } rival: { sim in
        try await holding(second, in: sim) { first.sync {} }
      }
    }

    @Test func aHoldersRealWorkMayWaitForAnotherRun() async {
      let (ends, end) = AsyncStream<Void>.makeStream()
      await besideRivals(count: 1) { sim, letRivalsIn in
        try await holding(first, in: sim) {
          try await sim.outside {
            letRivalsIn()
            for await _ in ends {}
          }
        }
      } rival: { sim in
        try await sim.outside { end.finish() }
      }
    }

    private func holding(
      _ queue: DispatchQueue, in sim: Simulation, _ body: () async throws -> Void
    )
      async throws
    {
      let gate = DispatchSemaphore(value: 0)
      queue.async { gate.wait() }
      await sim.settle()
      try await body()
      gate.signal()
      await sim.settle()
    }

    private func besideRivals(
      count: Int,
      holder: @escaping @Sendable (Simulation, @escaping @Sendable () -> Void) async throws -> Void,
      rival: @escaping @Sendable (Simulation) async throws -> Void
    ) async {
      let (opening, open) = AsyncStream<Void>.makeStream()
      await withTaskGroup { group in
        group.addTask { await simulate { try await holder($0) { open.finish() } } }
        for await _ in opening {}
        for _ in 0..<count {
          group.addTask {
            await simulate(limits: .init(watchdog: .seconds(1))) { try await rival($0) }
          }
        }
      }
    }
  }
#endif
