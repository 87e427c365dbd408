import Stillwater

/// A program with a known bug, and its corrected twin.
package struct Program: Sendable, CustomStringConvertible {
  package let name: String
  /// How the broken version fails, or `nil` if it is correct too.
  package let kind: Simulation.Failure.Kind?
  /// Within how many runs the default search must find the bug.
  package let budget: Int
  package let run: @Sendable (_ sim: Simulation, _ isFixed: Bool) async throws -> Void

  init(
    _ name: String, fails kind: Simulation.Failure.Kind? = .threw, within budget: Int = 1_000,
    run: @escaping @Sendable (Simulation, Bool) async throws -> Void
  ) {
    self.name = name
    self.kind = kind
    self.budget = budget
    self.run = run
  }

  package var description: String { name }

  package static let all: [Program] =
    actorPrograms + cancellationPrograms + dispatchPrograms + sctBench + insideSteps

  /// Those whose bugs need a switch inside synchronous code.
  package static var insideSteps: [Program] {
    #if INTERPOSED
      lockPrograms + dataRacePrograms + lockedSCTBench
    #else
      []
    #endif
  }

  package static var buggy: [Program] { all.filter { $0.kind != nil } }

  package func search(
    _ strategy: Explorer.Strategy = .portfolio, isFixed: Bool = false, runs: Int? = nil,
    seed: UInt64 = 0
  ) async -> Explorer.Outcome {
    await Explorer(strategy, runs: runs ?? budget, seed: seed).run { try await run($0, isFixed) }
  }
}

/// What a program throws when it sees its bug.
struct Violation: Error {
  let what: String
}

func require(_ holds: Bool, _ what: String) throws {
  if !holds { throw Violation(what: what) }
}
