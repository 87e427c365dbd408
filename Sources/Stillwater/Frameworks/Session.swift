import Foundation
import StillwaterRuntime
import StillwaterSearch
import Testing
import XCTest

/// Joins one search to the test framework: assertions go in, and failures come out.
@available(Stillwater 1, *)
final class Session: @unchecked Sendable {
  typealias Code = (Simulation) async throws -> Void

  enum Mode {
    case simulate
    case explore(Explorer)
    /// `Explorer.run`, which reports nothing.
    case silent(Explorer)
  }

  let mode: Mode
  let options: RunOptions
  let settings: RunSettings
  /// Tells, of a test that has failed, whether that was in a `measure`, which may be too long to simulate.
  var hasComeToMeasurement: () -> Bool = { false }
  var reviewer: (any Reviewer)?
  /// What is wrong with the call's arguments, if anything. There is then no run.
  var mistake: String?
  private lazy var supervisor: (any Supervisor)? = Placement.prepare(settings)
  private let test: Test? = .running
  private let testCase: Test.Case? = Test.Case.current

  /// `name` tells an XCTest test from others, for its random numbers.
  init(
    _ mode: Mode, _ options: RunOptions, at location: SourceLine, isWholeTest: Bool = false,
    name: String? = nil
  ) {
    self.mode = mode
    self.options = options
    let owner: TestIdentity = .current
    settings = RunSettings(
      location: location, leftovers: options.leftovers.policy, stepLimit: options.limits.steps,
      watchdogLimit: options.limits.watchdog
    ) { misuse in
      reportFailure(
        misuse.kind, misuse.message, at: misuse.location ?? location, blaming: .callerSince(owner))
    }
    settings.nameTest = { [test, testCase] in
      name ?? Self.name(of: test, testCase) ?? "\(location.fileID):\(location.line)"
    }
    if let test, let testCase, testCase.isParameterized {
      settings.nameCase = {
        Fingerprint(
          of: [Self.name(of: test, nil), Self.name(of: test, testCase)].compactMap(\.self))
      }
    }
    if options.isAdopted { settings.adoption = Adoption() }
    settings.survivesTraps = !Test.isInExitTest
    if test == nil { settings.setMuted = XCTestBridge.setMuted }
    if let name: String = name ?? Test.current?.name { settings.testName = name }
    if isWholeTest {
      settings.scope = .test(isExplored: isSearch)
    } else {
      settings.creator = Creator()
    }
  }

  var isSearch: Bool {
    if case .simulate = mode { false } else { true }
  }

  var isSilent: Bool {
    if case .silent = mode { true } else { false }
  }

  nonisolated(nonsending) func perform(_ code: @escaping Code) async -> Explorer.Outcome {
    if let timeline: Timeline = Timeline.current {
      return await NestedCall(self, in: timeline).perform(code)
    }
    // The caller waits, and the body hops to the caller's actor by itself.
    nonisolated(unsafe) let code: Code = code
    return await searchAndReport(code)
  }

  @concurrent private func searchAndReport(_ code: @escaping Code) async -> Explorer.Outcome {
    let outcome: Explorer.Outcome = await search(code)
    if outcome.failure != nil && hasComeToMeasurement() { settings.wantsRealRun = true }
    Placement.noteEnd(of: outcome, with: settings)
    let isReplaced = settings.wantsRealRun && settings.scope != .closure
    if !isSilent && !isReplaced && supervisor?.tokenToConfirm == nil { await report(outcome) }
    return outcome
  }

  private func search(_ code: @escaping Code) async -> Explorer.Outcome {
    if let mistake: String = mistake ?? applyStart() {
      return Search.outcome(
        withoutRunning: Finding(.misuse, mistake, at: nil), of: settings)
    }
    let body: Body = Body(settings: settings) { [location = settings.location] sim in
      do {
        try await code(sim)
      } catch {
        try Self.handleSkip(error, at: location)
      }
    }
    body.reviewer = reviewer
    let explorer: Explorer =
      switch mode {
      case .simulate: Explorer(.fifo)
      case .explore(let explorer), .silent(let explorer): explorer
      }
    var searchOptions = options.search
    (searchOptions.readsEnvironment, searchOptions.supervisor) = (isSearch, supervisor)
    let search = Search(explorer, of: body, options: searchOptions)
    guard let test else { return await search.perform() }
    return await IssueCapture(for: settings).during(search, in: test)
  }

  /// Returns what is wrong with `startingAt`, if anything.
  private func applyStart() -> String? {
    guard options.start != Epoch.standard.date else { return nil }
    guard Timeline.controlsDispatch else {
      return "Without interposition, `Date()` is real. Leave `startingAt` out, and inject the date."
    }
    guard let epoch: Epoch = Epoch(options.start) else {
      return "The system's clocks cannot read that `startingAt`. Pass a date from 1970 to 2099."
    }
    settings.epoch = epoch
    return nil
  }

  /// Translates each framework's way of skipping a test, and rethrows any other error.
  private static func handleSkip(_ error: any Error, at location: SourceLine) throws {
    if error.cancelsTest {
      Placement.noteCancellation(error)
      throw BodySkipped()
    }
    guard error is XCTSkip else { throw error }
    reportFailure(
      .misuse, "A body cannot skip its test. Throw XCTSkip before this call.", at: location)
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
    for (index, failure) in outcome.failures.prefix(isSearch ? 1 : .max).enumerated() {
      var report: Report = failure.report
      // Only a run's first failure has its trace, and with no token there was no run.
      if index == 0 && !failure.token.isEmpty {
        report.pagePath = PageFolder()?.publish(report, of: settings)
      }
      await TestReporter.report(report)
    }
    guard outcome.failure == nil else { return }
    if outcome.coverage.fallsShort {
      TestReporter.warn(outcome.description, at: settings.location)
    } else if !outcome.coverage.notes.isEmpty {
      writeToStandardError(
        "\(settings.title): note: \(outcome.coverage.notes.joined(separator: " "))\n")
    }
  }
}

extension Error {
  /// `Test.cancel` has done its work by the time it throws. Its error's type is not public.
  var cancelsTest: Bool { String(reflecting: type(of: self)) == "Testing.SkipInfo" }
}

/// A failed `#require` throws this, after it has recorded its issue.
@available(Stillwater 1, *)
extension ExpectationFailedError: ReportedError {}
