import StillwaterRuntime

// A call gets the forms that have more options. A program may also name one of these in full.

/// `simulate`, under the full name that it had in the first release.
@available(Stillwater 1, *)
@_disfavoredOverload
public func simulate(
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
) async {
  await simulate(
    leftovers: leftovers, limits: limits, startingAt: Epoch.standard.date, fileID: fileID,
    filePath: filePath, line: line, body)
}

/// `explore`, under the full name that it had in the first release.
@available(Stillwater 1, *)
@_disfavoredOverload
@discardableResult
public func explore<Seed: BinaryInteger>(
  _ strategy: Explorer.Strategy = .portfolio, runs: Int = 1_000, seed: Seed = UInt64(0),
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
) async -> Explorer.Outcome {
  await explore(
    strategy, runs: runs, seed: seed, leftovers: leftovers, limits: limits,
    startingAt: Epoch.standard.date, fileID: fileID, filePath: filePath, line: line, body)
}

@available(Stillwater 1, *)
extension Explorer {
  /// `run`, under the full name that it had in the first release.
  @_disfavoredOverload
  public func run(
    leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = Simulation.Limits(),
    isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_implicitSelfCapture _ body: @escaping (Simulation) async throws -> Void
  ) async -> Outcome {
    await run(
      leftovers: leftovers, limits: limits, startingAt: Epoch.standard.date, fileID: fileID,
      filePath: filePath, line: line, body)
  }
}
