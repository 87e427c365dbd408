#if INTERPOSED
  import Foundation
  import StillwaterWorkers
  import Testing

  /// A worker's one run of Swift Testing.
  ///
  /// Planning a run takes as long as the suite is large, so a worker plans only one. That has every test which it
  /// may be asked for, all in parallel, and each waits at a `Gate` until it is.
  final class SwiftTestingWorker: Sendable {
    static let shared: SwiftTestingWorker? = WorkerService.shared.flatMap {
      $0.framework == .swiftTesting ? SwiftTestingWorker(for: $0) : nil
    }

    let service: WorkerService
    let switchboard: Switchboard = Switchboard()

    private init(for service: WorkerService) {
      self.service = service
    }

    func serve(_ runTests: (__CommandLineArguments_v0) async -> Void) async -> Never {
      if service.briefing.purpose != .rollCall {
        service.listen { [switchboard] in switchboard.take($0) }
      }
      var arguments = __CommandLineArguments_v0()
      (arguments.parallel, arguments.verbosity) = (true, .min)
      if service.briefing.purpose != .rollCall {
        arguments.attachmentsPath = service.briefing.folder
      }
      await runTests(arguments)
      switchboard.giveUp()
      exit(EXIT_SUCCESS)
    }

    /// The test program has judged the conditions already, and keeps the time limits and the order.
    func adjust(_ found: Test) -> Test {
      guard service.briefing.purpose != .rollCall else { return RollCall(to: service).enter(found) }
      guard found.isSuite || service.briefing.tests.contains(found.key) else {
        // Swift Testing needs some test in its place, and keeps only one of several that are equal.
        return .__type(Self.self, traits: [], sourceLocation: #_sourceLocation)
      }
      var test = found
      test.traits.removeAll {
        $0 is ConditionTrait || $0 is TimeLimitTrait || $0 is ParallelizationTrait
      }
      if service.briefing.purpose == .adoption {
        test.traits.insert(SimulationTrait(kind: .adopted), at: 0)
      }
      test.traits.insert(Gate(owner: test.id, worker: self), at: 0)
      if !test.isSuite { switchboard.register(test) }
      return test
    }
  }
#endif
