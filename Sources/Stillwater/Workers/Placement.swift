import StillwaterRuntime
import Synchronization
import Testing

#if INTERPOSED
  import CInterpose
  import Foundation
  import StillwaterWorkers

  /// Decides in which process a whole test runs, and whether its statics can be fresh there.
  enum Placement {
    /// The last trait of each test, which Swift Testing prepares only if no condition has skipped that test.
    private struct Census: TestTrait {
      func prepare(for test: Test) {
        guard TestMode(of: test).wantsWorker else {
          return hasOrdinaryTests.store(true, ordering: .relaxed)
        }
        if test.timeLimit != nil { hasTimeLimits.store(true, ordering: .relaxed) }
        WorkerPool.shared.expect(test: test.key)
      }
    }

    static let isWorker: Bool = WorkerService.shared != nil
    /// Breakpoints work only in the process that the user has started.
    static let prefersInPlace: Bool =
      !isWorker && (Debugger.isAttached || Variables.value(of: "STILLWATER_REPLAY") != nil)

    private static let hostsSwiftTesting: Atomic<Bool> = Atomic(false)
    private static let hasDiscoveredTest: Atomic<Bool> = Atomic(false)
    private static let hasOrdinaryTests: Atomic<Bool> = Atomic(false)
    /// Whether any test that is to run in a worker has a time limit.
    static let hasTimeLimits: Atomic<Bool> = Atomic(false)
    /// Set while XCTest, which runs one test at a time, has one of ours in this process.
    static let isAloneInXCTest: Atomic<Bool> = Atomic(false)

    /// Whether no other test can be using the process's statics.
    static var hasProcessToItself: Bool {
      isWorker || isAloneInXCTest.load(ordering: .relaxed)
        || (prefersInPlace && canControlSwiftTesting && !hasOrdinaryTests.load(ordering: .relaxed))
    }

    /// A replay that shares the test program with ordinary tests needs a worker for its statics to be fresh.
    static var sendsSwiftTestingToWorkers: Bool {
      canControlSwiftTesting && !Debugger.isAttached && !hasProcessToItself
    }

    /// If a toolchain has renamed either function, a worker would run every test of its own accord.
    static var canControlSwiftTesting: Bool {
      hostsSwiftTesting.load(ordering: .relaxed) && hasDiscoveredTest.load(ordering: .relaxed)
    }

    /// How the command wants the present test run, if that has no mode of its own.
    static var adoptedTimeline: (mode: Session.Mode, options: RunOptions)? {
      guard let orders = WorkerService.shared?.errand?.orders else { return nil }
      // Such a test may take it for granted that it is run after it was written. This is the start of 2026.
      let start = Date(timeIntervalSince1970: 1_767_225_600)
      var options = RunOptions(
        leftovers: .fail, limits: Simulation.Limits(), start: start, isAdopted: true)
      (options.search.drift, options.search.cap, options.search.round) = (
        orders.drift, orders.cap, orders.round
      )
      return (orders.isSingleRun ? .simulate : .explore(Explorer()), options)
    }

    /// Fits a search to the process that it is in. Returns its supervisor, if it is to have one.
    static func prepare(_ settings: RunSettings) -> (any Supervisor)? {
      guard hasProcessToItself else { return nil }
      settings.hasFreshStatics = FreshStatics.arePossible
      let errand = WorkerService.shared?.errand
      errand?.watch(settings)
      guard settings.scope != .closure else { return nil }
      return errand ?? LocalSupervisor() as any Supervisor
    }

    /// Call it when a search has ended.
    static func noteEnd(of outcome: Explorer.Outcome, with settings: RunSettings) {
      if settings.scope != .closure {
        WorkerService.shared?.errand?.review(outcome, with: settings)
      }
    }

    /// Call it with the error that `Test.cancel` has thrown in a run, which goes no further.
    static func noteCancellation(_ error: any Error) {
      withoutCapture { WorkerService.shared?.errand?.record(Record(cancelledBy: error)) }
    }

    static func hostingSwiftTesting(_ run: () async -> CInt) async -> CInt {
      hostsSwiftTesting.store(true, ordering: .relaxed)
      return await run()
    }

    /// Is given each test and suite as Swift Testing finds it.
    static func adjust(_ test: Test) -> Test {
      if let worker = SwiftTestingWorker.shared { return worker.adjust(test) }
      hasDiscoveredTest.store(true, ordering: .relaxed)
      var test = test
      test.traits.insert(Dispatcher(owner: test.id), at: 0)
      if !test.isSuite { test.traits.append(Census()) }
      return test
    }
  }
#else
  /// Without interposition there are no workers.
  @available(Stillwater 1, *)
  enum Placement {
    static func prepare(_ settings: RunSettings) -> (any Supervisor)? { nil }
    static func noteEnd(of outcome: Explorer.Outcome, with settings: RunSettings) {}
    static func noteCancellation(_ error: any Error) {}
    static let isWorker: Bool = false
    static let adoptedTimeline: (mode: Session.Mode, options: RunOptions)? = nil
  }
#endif
