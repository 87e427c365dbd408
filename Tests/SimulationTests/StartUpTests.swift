import Stillwater
import TestSupport
import Testing

/// What a process is told about the work that its runs do not control.
@Suite struct StartUpTests {
  #if INTERPOSED
    private let isPortable = false
  #else
    private let isPortable = true
  #endif

  @Test func thePortableModeWarnsOnceInAProcess() async throws {
    let child = try await ChildProcess.swiftTesting("SimulationFailures")
    let warnings = child.lines(containing: "warning: Stillwater: Without interposition")
    #expect(warnings.count == (isPortable ? 1 : 0))
    #expect(child.lines(containing: "The order of a Set").isEmpty)
  }

  #if INTERPOSED
    @Test func aSearchThatCannotSeeLocksFailsUnlessItNeedsNone() async throws {
      #expect(try await ChildProcess.swiftTesting("choosesWhereToSwitch").status == 0)
      let child = try await ChildProcess.stripped("choosesWhereToSwitch")
      let issues = child.lines(containing: "recorded an issue")
      #expect(issues.count == 1 && issues[0].contains("isInsideSteps: true"), "\(child.output)")
      #expect(child.output.contains("This search could miss races"))
    }
  #endif

  @Test func everyPassInThePortableModeSaysWhatWasReal() async {
    let outcome = await Explorer(runs: 3).run { _ in await Task {}.value }
    #expect(outcome.description.contains("not waited for") == isPortable)
  }
}
