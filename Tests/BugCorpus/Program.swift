import Stillwater

/// A program with a known bug, and its corrected twin.
package struct Program: Sendable, CustomStringConvertible {
  package let name: String
  /// How the broken version fails, or `nil` if it is correct too.
  package let kind: Simulation.Failure.Kind?
  /// How late its work may be.
  package let drift: Duration
  package let run: @Sendable (_ sim: Simulation, _ isFixed: Bool) async throws -> Void

  init(
    _ name: String, fails kind: Simulation.Failure.Kind? = .threw, drift: Duration = .zero,
    run: @escaping @Sendable (Simulation, Bool) async throws -> Void
  ) {
    self.name = name
    self.kind = kind
    self.drift = drift
    self.run = run
  }

  package var description: String { name }

  package static let all: [Program] =
    actorPrograms + cancellationPrograms + dispatchPrograms + sctBench + longTaskPrograms
    + insideSteps

  /// Those whose bugs need a switch inside synchronous code, or something else that only interposition has.
  package static var insideSteps: [Program] {
    #if INTERPOSED
      lockPrograms + dataRacePrograms + lockedSCTBench + systemPrograms + longThreadPrograms
    #else
      []
    #endif
  }

  package static var buggy: [Program] { all.filter { $0.kind != nil } }

  package func search(
    _ strategy: Explorer.Strategy = .portfolio, isFixed: Bool = false, runs: Int? = nil,
    seed: UInt64 = 0
  ) async -> Explorer.Outcome {
    await Explorer(strategy, runs: runs, seed: seed).run(drift: drift) {
      try await run($0, isFixed)
    }
  }
}

/// What a program throws when it sees its bug.
struct Violation: Error {
  let what: String
}

func require(_ holds: Bool, _ what: String) throws {
  if !holds { throw Violation(what: what) }
}
