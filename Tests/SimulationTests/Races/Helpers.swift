#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport

  /// A variable with nothing to guard it.
  final class Cell<Value>: @unchecked Sendable {
    var value: Value

    init(_ value: Value) { self.value = value }
  }

  /// Runs the blocks side by side, and waits for all.
  func together(_ blocks: @Sendable () -> Void...) {
    DispatchQueue.concurrentPerform(iterations: blocks.count) { blocks[$0]() }
  }

  /// A `Mutex` is a point only where it is built with no optimization and no sanitizer.
  var isMutexSeen: Bool {
    #if DEBUG
      !isSanitizerOn
    #else
      false
    #endif
  }

  /// A variable is no point in optimized code.
  var areVariablesSeen: Bool {
    #if DEBUG
      true
    #else
      false
    #endif
  }

  /// Every text that `body` logs, under every schedule.
  func everyLog(
    _ explorer: Explorer = Explorer(.exhaustive(), runs: 20_000),
    switching: Explorer.Switching = .anywhere,
    of body: @escaping @Sendable (Simulation, Log<String>) async throws -> Void
  ) async -> (logs: Set<String>, outcome: Explorer.Outcome) {
    let logs = Log<String>()
    let outcome = await explorer.run(switching: switching) { sim in
      let log = Log<String>()
      try await body(sim, log)
      await sim.settle()
      logs.add(log.text)
    }
    return (Set(logs.entries), outcome)
  }
#endif
