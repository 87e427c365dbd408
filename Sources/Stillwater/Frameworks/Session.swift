import StillwaterRuntime
import Testing
import XCTest

/// Joins one search to the test framework: assertions go in, and failures come out.
@available(Stillwater 1, *)
final class Session: @unchecked Sendable {
  enum Mode {
    case simulate
    case explore
    /// `Explorer.run`, which reports nothing.
    case silent
  }

  private let mode: Mode
  private let body: Body

  init(
    _ mode: Mode, _ leftovers: Simulation.Leftovers, _ limits: Simulation.Limits,
    at location: SourceLine, body: @escaping (Simulation) async throws -> Void
  ) {
    self.mode = mode
    let owner: TestIdentity = .current
    let settings: RunSettings = RunSettings(
      location: location, leftovers: leftovers.policy, stepLimit: limits.steps,
      watchdogLimit: limits.watchdog
    ) { misuse in
      reportFailure(
        misuse.kind, misuse.message, at: misuse.location ?? location, blaming: .callerSince(owner))
    }
    self.body = Body(settings: settings) { sim in
      do {
        try await body(sim)
      } catch {
        try Self.handleSkip(error, at: location)
      }
    }
  }

  /// Translates each framework's way of skipping a test, and rethrows any other error.
  private static func handleSkip(_ error: any Error, at location: SourceLine) throws {
    // `Test.cancel` has done its work by the time it throws. Its error's type is not public.
    if String(reflecting: type(of: error)) == "Testing.SkipInfo" { throw BodySkipped() }
    guard error is XCTSkip else { throw error }
    reportFailure(
      .misuse, "A body cannot skip its test. Throw XCTSkip before this call.", at: location)
  }

  @concurrent func perform(
    _ explorer: Explorer, drift: Duration = .zero, switching: Explorer.Switching = .anywhere
  ) async -> Explorer.Outcome {
    if let refusal: Explorer.Outcome = Search.refuseNesting(at: body.settings.location) {
      return refusal
    }
    let test: Test? = Test.current
    body.settings.nameTest = { [testCase = Test.Case.current, location = body.settings.location] in
      Self.name(of: test, testCase) ?? "\(location.fileID):\(location.line)"
    }
    let options: SearchOptions = SearchOptions(
      drift: drift, switching: switching, readsEnvironment: mode != .simulate)
    let search: Search = Search(explorer, of: body, options: options)

    let outcome: Explorer.Outcome
    if let test {
      outcome = await IssueCapture(for: body.settings).during(search, in: test)
    } else {
      outcome = await search.perform()
    }
    if mode != .silent { await report(outcome) }
    return outcome
  }

  /// The same in every process, and wherever in its file the test is moved to.
  private static func name(of test: Test?, _ testCase: Test.Case?) -> String? {
    guard let id: Test.ID = test?.id else { return nil }
    let arguments: String = testCase.map { $0.isParameterized ? "\($0)" : "" } ?? ""
    let name: String = ([id.moduleName] + id.nameComponents + [arguments]).joined(separator: "/")
    // The name of a private type has an address in it, and so has an object's description.
    return name.replacing(/(\$|0x)[0-9a-f]{6,}/, with: "")
  }

  private func report(_ outcome: Explorer.Outcome) async {
    for failure: Simulation.Failure in outcome.failures.prefix(mode == .simulate ? .max : 1) {
      await TestReporter.report(failure.report)
    }
    if outcome.failure == nil && outcome.coverage.fallsShort {
      TestReporter.warn(outcome.description, at: body.settings.location)
    }
  }
}

/// A failed `#require` throws this, after it has recorded its issue.
@available(Stillwater 1, *)
extension ExpectationFailedError: ReportedError {}
