import StillwaterRuntime
import StillwaterSearch

/// A test's body, with what every run of it has in common.
///
/// Call its methods on the `RunQueue`, from the task whose values the runs inherit.
@available(Stillwater 1, *)
package final class Body: @unchecked Sendable {
  package let settings: RunSettings
  package var reviewer: (any Reviewer)?
  private let code: (Simulation) async throws -> Void

  package init(settings: RunSettings, code: @escaping (Simulation) async throws -> Void) {
    (self.settings, self.code) = (settings, code)
  }

  /// Makes one run, to its end.
  package func run(
    under strategy: any SearchStrategy, _ conditions: RunConditions, for purpose: RunPurpose
  ) async -> Execution {
    let run = Execution(
      settings: settings, strategy: strategy, conditions: conditions, purpose: purpose)
    await withUnsafeContinuation { start(run, resuming: $0) }
    await reviewer?.review(run, of: self)
    return run
  }

  /// Makes the runs of a series until one `isLast`, or the test is skipped, and returns that run.
  package func run(
    _ runs: RunSeries, atMost budget: Int, until isLast: (Execution) -> Bool
  ) async -> Execution? {
    while runs.prepare(), runs.count < budget, runs.count == 0 || !Task.isCancelled {
      let run = runs.makeRun()
      await withUnsafeContinuation { start(run, resuming: $0) }
      await reviewer?.review(run, of: self)
      runs.add(run)
      if isLast(run) || run.endsSearch { return run }
    }
    return nil
  }

  private func start(_ run: Execution, resuming continuation: UnsafeContinuation<Void, Never>) {
    run.start(resuming: continuation) { [self] in
      do {
        try await code(Simulation(on: run.timeline))
      } catch {
        run.noteBodyThrew(error is BodySkipped ? nil : error, isReported: error.isAlreadyReported)
      }
      run.noteBodyReturned()
    }
  }
}
