#if INTERPOSED
  import Foundation
  import StillwaterRuntime
  import StillwaterWorkers
  import Testing

  /// Lists the Swift Testing tests of a program for the command, and performs none.
  ///
  /// Conditions, inherited traits and arguments are known only to a run. So there is one, in which this trait is
  /// around each test, and no other is left that could do anything.
  struct RollCall: TestTrait, TestScoping {
    /// Stands in for a trait, whose own scope would come first.
    private struct Mark: TestTrait, SuiteTrait {
      var simulation: SimulationTrait?
      var serialGroup: String?

      var isRecursive: Bool { true }
    }

    private let service: WorkerService

    init(to service: WorkerService) {
      self.service = service
    }

    /// Is given each test and suite as Swift Testing finds it.
    func enter(_ found: Test) -> Test {
      var test = found
      test.traits = found.traits.compactMap { trait -> (any Trait)? in
        switch trait {
        case is ConditionTrait: trait
        case is ParallelizationTrait: Mark(serialGroup: found.key)
        case let simulation as SimulationTrait: Mark(simulation: simulation)
        default: nil
        }
      }
      guard !test.isSuite else { return test }
      service.list(entry(for: test))
      test.traits.append(self)
      return test
    }

    func scopeProvider(for test: Test, testCase: Test.Case?) -> RollCall? { self }

    func provideScope(
      for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
    ) {
      let marks = test.traits.compactMap { $0 as? Mark }
      var marked = test
      marked.traits = marks.compactMap(\.simulation)
      let mode = TestMode(of: marked)
      var entry = entry(for: test)
      entry.mode =
        mode.ownTimeline != nil
        ? .timeline : mode.isReal ? .real : mode.wantsOwnProcess ? .ownProcess : .none
      // A key that no case has sends the test to be run for real.
      let cases = test.isParameterized ? test.caseKeys?.sorted() ?? ["unknown"] : [""]
      entry.cases = cases.map { CaseKey(test: test.key, arguments: $0) }
      entry.serialGroup = marks.compactMap(\.serialGroup).first
      service.list(entry)
    }

    private func entry(for test: Test) -> TestEntry {
      let (module, source) = (test.id.moduleName, test.sourceLocation)
      let (start, end) = ("\(module).", "/\(source.fileName):\(source.line):\(source.column)")
      let pattern = [start, end].map(NSRegularExpression.escapedPattern).joined(separator: ".*")
      return TestEntry(
        name: start + test.stableNames.joined(separator: "/"),
        selection: ["--filter", "^\(pattern)$"],
        location: SourceLine(source))
    }
  }
#endif
