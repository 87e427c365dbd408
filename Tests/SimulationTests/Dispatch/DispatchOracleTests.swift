#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Each scenario has one possible result. Real Dispatch and every explored schedule must give it.
  @Suite struct DispatchOracleTests {
    @Test(arguments: DispatchScenario.queues + DispatchScenario.objects)
    func agreesWithRealDispatch(_ scenario: DispatchScenario) async {
      // The thread sanitizer wraps a real work item in a plain block, which loses its flags.
      if !(isThreadSanitizerOn && scenario.testDescription.contains("work item's")) {
        #expect(await scenario.result(on: Thread.detachNewThread) == scenario.expected)
      }
      await explore(runs: 40) { _ in
        let simulated = await scenario.result(on: { DispatchQueue.global().async(execute: $0) })
        #expect(simulated == scenario.expected)
      }
    }
  }

  struct DispatchScenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let expected: String
    let run: @Sendable (Log<String>) -> Void

    init(_ name: String, _ expected: String, run: @escaping @Sendable (Log<String>) -> Void) {
      testDescription = name
      self.expected = expected
      self.run = run
    }

    /// Scenarios block, so they get a thread or a queue rather than a task.
    func result(on start: (@escaping @Sendable () -> Void) -> Void) async -> String {
      await withCheckedContinuation { continuation in
        start {
          let log = Log<String>()
          run(log)
          continuation.resume(returning: log.text)
        }
      }
    }
  }

  /// Blocks until `body` has called `done`.
  func untilDone(_ body: (_ done: @escaping @Sendable () -> Void) -> Void) {
    let semaphore = DispatchSemaphore(value: 0)
    body { semaphore.signal() }
    semaphore.wait()
  }
#endif
