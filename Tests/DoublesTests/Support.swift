import Stillwater
import TestSupport
import Testing

/// Expects that one simulated run of `body` fails with `text`, `offset` lines below this call.
func expectFailure(
  _ text: String, kind: Simulation.Failure.Kind = .assertion, linesBelow offset: Int,
  isolation: isolated (any Actor)? = #isolation, sourceLocation: SourceLocation = #_sourceLocation,
  _ body: @escaping (Simulation) async throws -> Void
) async {
  let failure = await failure(of: body)
  let place = "\(sourceLocation.fileName):\(sourceLocation.line + offset): "
  let report = failure?.text ?? "no failure"
  #expect(failure?.kind == kind, "\(report)", sourceLocation: sourceLocation)
  #expect(report.hasPrefix(place), sourceLocation: sourceLocation)
  #expect(report.contains(text), sourceLocation: sourceLocation)
}

/// Expects that `body`, in real time, records an issue with `text`, `offset` lines below this call.
func expectIssue(
  _ text: String, linesBelow offset: Int,
  isolation: isolated (any Actor)? = #isolation, sourceLocation: SourceLocation = #_sourceLocation,
  _ body: () async -> Void
) async {
  await withKnownIssue(sourceLocation: sourceLocation) {
    await body()
  } matching: { issue in
    issue.comments.first?.rawValue.contains(text) == true
      && issue.sourceLocation?.line == sourceLocation.line + offset
  }
}

extension Simulation {
  /// Runs `work` after `seconds` of virtual time.
  @discardableResult
  func after(_ seconds: Double, _ work: @escaping @Sendable () -> Void) -> ScheduledWork {
    queue("later").dispatch(after: .seconds(seconds), work)
  }
}
