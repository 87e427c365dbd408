import Stillwater
import TestSupport
import Testing

/// Each program runs on the real runtime and under an exhaustive search. The search must find
/// exactly the orders that Swift allows, and so every order that the real runtime shows.
#if INTERPOSED
  @Suite
#else
  // Here a search does not repeat while a real thread is using the same global actor.
  @Suite(.serialized)
#endif
struct RuntimeOracleTests {
  struct Scenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let allowed: Set<String>
    let run: @Sendable (Log<String>) async -> Void

    init(
      _ name: String, _ allowed: Set<String>, run: @escaping @Sendable (Log<String>) async -> Void
    ) {
      testDescription = name
      self.allowed = allowed
      self.run = run
    }
  }

  @Test(arguments: scenarios)
  func findsExactlyTheOrdersThatSwiftAllows(_ scenario: Scenario) async {
    var found: Set<String> = []
    let body: (Simulation) async -> Void = { _ in
      let log = Log<String>()
      await scenario.run(log)
      found.insert(log.text)
    }
    let outcome = await explore(.exhaustive(), runs: 50_000, switching: .atSuspensions, body)
    // Switching inside synchronous code must add no order that Swift does not allow.
    await explore(.random, runs: 500, body)
    #expect(outcome.isExhaustive)
    #if INTERPOSED
      #expect(found == scenario.allowed)
    #else
      // The main actor's work is not explored here.
      #expect(found.isSubset(of: scenario.allowed))
    #endif

    for _ in 0..<300 {
      let log = Log<String>()
      await scenario.run(log)
      #expect(scenario.allowed.contains(log.text))
    }
  }

  static let scenarios: [Scenario] = [
    Scenario("two tasks", ["ab", "ba"]) { log in
      await both({ log.add("a") }, { log.add("b") })
    },
    Scenario("a task and its parent", ["ab", "ba"]) { log in
      let task = Task { log.add("a") }
      // The real runtime may run the task before the parent's next statement.
      await Task.yield()
      log.add("b")
      await task.value
    },
    Scenario("yields", ["abc", "acb", "cab"]) { log in
      await both(
        {
          log.add("a")
          await Task.yield()
          log.add("b")
        }, { log.add("c") })
    },
    Scenario("a task started inside an actor", ["1i2", "12i", "21i"]) { log in
      let actor = Recorder(log)
      await both({ await actor.addThenStart("1", "i").value }, { await actor.add("2") })
    },
    Scenario("tasks started in order on an actor", ["abc"]) { log in
      for task in await Recorder(log).start(["a", "b", "c"]) { await task.value }
    },
    Scenario("tasks started in order on the main actor", ["abc"]) { log in
      let tasks = ["a", "b", "c"].map { name in Task { @MainActor in log.add(name) } }
      for task in tasks { await task.value }
    },
    Scenario("tasks started in order on a global actor", ["ab"]) { log in
      let tasks = ["a", "b"].map { name in Task { @Background in log.add(name) } }
      for task in tasks { await task.value }
    },
    Scenario("a hop after a start", ["ab"]) { log in
      let task = Task { @MainActor in log.add("a") }
      await MainActor.run { log.add("b") }
      await task.value
    },
    Scenario("hops from the main actor keep their order", ["ab"]) { log in
      let actor = Recorder(log)
      let tasks = ["a", "b"].map { name in Task { @MainActor in await actor.add(name) } }
      for task in tasks { await task.value }
    },
    Scenario("hops to the main actor race", ["ab", "ba"]) { log in
      await both({ await addOnMain("a", log) }, { await addOnMain("b", log) })
    },
    Scenario("an actor's synchronous code is atomic", ["abcd", "cdab"]) { log in
      let actor = Recorder(log)
      await both({ await actor.add("a", "b") }, { await actor.add("c", "d") })
    },
    Scenario("an actor is re-entrant", ["abc", "acb", "cab"]) { log in
      let actor = Recorder(log)
      await both({ await actor.addAroundYield("a", "b") }, { await actor.add("c") })
    },
    Scenario(
      "code before a hop does not fix its order", ["a1b2", "ab12", "ab21", "b2a1", "ba12", "ba21"]
    ) { log in
      let actor = Recorder(log)
      await both(
        {
          log.add("a")
          await actor.add("1")
        },
        {
          log.add("b")
          await actor.add("2")
        })
    },
    Scenario("a group's results come in any order", ["ab", "ba"]) { log in
      await withTaskGroup { group in
        group.addTask { "a" }
        group.addTask { "b" }
        for await name in group { log.add(name) }
      }
    },
    Scenario("async let", ["abc", "bac"]) { log in
      async let first: Void = log.add("a")
      async let second: Void = log.add("b")
      _ = await (first, second)
      log.add("c")
    },
    Scenario("a continuation orders its two sides", ["ab"]) { log in
      await withCheckedContinuation { continuation in
        Task {
          log.add("a")
          continuation.resume()
        }
      }
      log.add("b")
    },
    Scenario("a resumed task queues behind one that was started first", ["ab"]) { log in
      await Recorder(log).startThenResume("a", "b")
    },
    Scenario("cancellation races with the task", ["cancelled", "done"]) { log in
      let task = Task { log.add(Task.isCancelled ? "cancelled" : "done") }
      await both({ task.cancel() }, { await task.value })
    },
    Scenario("a child that is added after cancelAll is cancelled", ["cancelled"]) { log in
      await withTaskGroup(of: Void.self) { group in
        group.cancelAll()
        group.addTask { log.add(Task.isCancelled ? "cancelled" : "done") }
      }
    },
    Scenario("a stream keeps each producer's order", ["abc", "acb", "cab"]) { log in
      let (stream, continuation) = AsyncStream<String>.makeStream()
      await both(
        {
          continuation.yield("a")
          await Task.yield()
          continuation.yield("b")
        }, { continuation.yield("c") })
      continuation.finish()
      for await name in stream { log.add(name) }
    },
    Scenario("a busy actor takes its mailbox by priority", ["12l"]) { log in
      for task in await Recorder(log).start(["l": .low, "1": .high, "2": .high]) {
        await task.value
      }
    },
    Scenario("tasks of one priority keep their order", ["12"]) { log in
      let jobs: KeyValuePairs<String, TaskPriority> = ["": .low, "1": .high, "2": .high]
      let tasks = jobs.map { name, priority in
        Task(priority: priority) { @Background in log.add(name) }
      }
      for task in tasks.reversed() { await task.value }
    },
    Scenario("a task of higher priority may overtake on an actor", ["lh", "hl"]) { log in
      let low = Task(priority: .low) { @Background in log.add("l") }
      let high = Task(priority: .high) { @Background in log.add("h") }
      await high.value
      await low.value
    },
  ]
}

private func both(
  _ first: @escaping @Sendable () async -> Void, _ second: @escaping @Sendable () async -> Void
) async {
  let tasks = (Task(operation: first), Task(operation: second))
  await tasks.0.value
  await tasks.1.value
}

@MainActor private func addOnMain(_ name: String, _ log: Log<String>) {
  log.add(name)
}

@globalActor private actor Background {
  static let shared = Background()
}

private actor Recorder {
  private let log: Log<String>

  init(_ log: Log<String>) { self.log = log }

  func add(_ names: String...) {
    for name in names { log.add(name) }
  }

  func start(_ names: [String]) -> [Task<Void, Never>] {
    names.map { name in Task { self.add(name) } }
  }

  func start(_ jobs: KeyValuePairs<String, TaskPriority>) -> [Task<Void, Never>] {
    jobs.map { name, priority in Task(priority: priority) { self.add(name) } }.reversed()
  }

  func addThenStart(_ first: String, _ second: String) -> Task<Void, Never> {
    add(first)
    return Task { add(second) }
  }

  func addAroundYield(_ first: String, _ second: String) async {
    add(first)
    await Task.yield()
    add(second)
  }

  func startThenResume(_ first: String, _ second: String) async {
    await withCheckedContinuation { continuation in
      Task {
        Task { add(first) }
        continuation.resume()
      }
    }
    add(second)
  }
}
