#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing
  import XCTest

  /// Each scenario has one possible result. A real thread and every explored schedule must give it.
  @Suite struct ThreadOracleTests {
    @Test(
      arguments: DispatchScenario.threads + DispatchScenario.runLoops + DispatchScenario.waiters)
    func agreesWithRealThreads(_ scenario: DispatchScenario) async {
      #expect(await scenario.result(on: Thread.detachNewThread) == scenario.expected)
      await explore(runs: 30) { _ in
        let simulated = await scenario.result(on: Thread.detachNewThread)
        #expect(simulated == scenario.expected)
      }
    }
  }

  /// The main thread is XCTest's alone, so its scenarios are here.
  final class MainThreadOracleTests: XCTestCase {
    func testAgreesWithTheRealMainThread() {
      for scenario in DispatchScenario.mainThread {
        let real = Log<String>()
        scenario.run(real)
        XCTAssertEqual(real.text, scenario.expected, scenario.testDescription)
        explore(runs: 30) { _ in
          let simulated = Log<String>()
          scenario.run(simulated)
          XCTAssertEqual(simulated.text, scenario.expected, scenario.testDescription)
        }
      }
    }
  }

  /// Passes what is not `Sendable` between threads that take turns.
  final class Box<Value>: @unchecked Sendable {
    var value: Value

    init(_ value: Value) {
      self.value = value
    }
  }

  /// Starts a joinable thread, whose result is what `body` returns.
  func startPthread(_ body: @escaping @Sendable () -> Int) -> pthread_t {
    var thread = pthread_t()
    pthread_create(
      &thread, nil,
      { context in
        let body = Unmanaged<Box<() -> Int>>.fromOpaque(context!).takeRetainedValue().value
        return UnsafeMutableRawPointer(bitPattern: body())
      }, Unmanaged.passRetained(Box<() -> Int>(body)).toOpaque())
    return thread
  }

  func join(_ thread: pthread_t) -> Int {
    var result: UnsafeMutableRawPointer?
    pthread_join(thread, &result)
    return Int(bitPattern: result)
  }
#endif
