import StillwaterRuntime
import StillwaterSearch

/// A test's body, with what every run of it has in common.
@available(Stillwater 1, *)
package final class Body: @unchecked Sendable {
  package let settings: RunSettings
  private let code: (Simulation) async throws -> Void

  package init(settings: RunSettings, code: @escaping (Simulation) async throws -> Void) {
    self.settings = settings
    self.code = code
  }

  /// Makes one run, to its end. Call it on the `RunQueue`, from the task whose values it inherits.
  func run(
    under strategy: any SearchStrategy, _ conditions: RunConditions, for purpose: Run.Purpose
  ) async -> Run {
    let run: Run = Run(
      settings: settings, strategy: strategy, conditions: conditions, purpose: purpose)
    await withUnsafeContinuation { start(run, resuming: $0) }
    return run
  }

  /// The same, for a loop in which one more async call would be a tenth of a short run.
  func start(_ run: Run, resuming continuation: UnsafeContinuation<Void, Never>) {
    run.start(resuming: continuation) { [self] in
      do {
        try await code(Simulation(on: run.timeline))
      } catch {
        run.journal.noteBodyFailed()
        if error is BodySkipped { run.journal.noteSkipped() }
        let isNews: Bool = !error.isAlreadyReported || run.journal.isClean
        if isNews && !(error is BodySkipped) { run.journal.record(.threw(error)) }
      }
      run.noteBodyReturned()
    }
  }
}
