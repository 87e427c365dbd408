#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  private final class QueueExecutor: SerialExecutor, TaskExecutor {
    private let queue = DispatchQueue(label: "executor")
    private let isForActor: Bool

    init(isForActor: Bool = false) { self.isForActor = isForActor }

    func enqueue(_ job: consuming ExecutorJob) {
      let job = UnownedJob(job)
      queue.async { [self] in
        if isForActor { return job.runSynchronously(on: asUnownedSerialExecutor()) }
        job.runSynchronously(on: asUnownedTaskExecutor())
      }
    }
  }

  private actor Database {
    private let executor = QueueExecutor(isForActor: true)
    nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }
    func run(_ work: @Sendable () -> Void) { work() }
  }

  private actor Store {
    func run(_ work: @Sendable () -> Void = {}) { work() }

    func run(preferring executor: QueueExecutor, then work: @Sendable () -> Void = {}) async {
      await withTaskExecutorPreference(executor) { run() }
      work()
    }

    func start(_ priorities: [UInt8], _ log: Log<String>) -> [Task<Void, Never>] {
      priorities.map { value in
        Task(priority: TaskPriority(rawValue: value)) { run { log.add("\(value) ") } }
      }
    }
  }

  @globalActor private actor Storage {
    static let shared = Storage()
    func touch() {}
  }

  @Storage private final class Handle {
    private let farewell: @Sendable () -> Void
    nonisolated init(farewell: @escaping @Sendable () -> Void = {}) { self.farewell = farewell }
    isolated deinit {
      Storage.preconditionIsolated()
      farewell()
    }
  }

  @Storage private func waitInGroup() async {
    await withTaskGroup { group in
      for _ in 0..<2 { group.addTask {} }
      await group.next()
      await Task.yield()
    }
  }

  @Storage private func readStream() async {
    let (stream, input) = AsyncStream<Void>.makeStream()
    Task.detached { input.finish() }
    for await _ in stream {}
  }

  @Storage private func awaitBlock(_ log: Log<String>) async {
    await withCheckedContinuation { done in
      DispatchQueue.global().asyncAfter(deadline: .now() + 0.005) {
        log.add("resumed")
        done.resume()
      }
    }
  }

  @Suite struct ExecutorTests {
    private struct Scenario: CustomTestStringConvertible {
      let testDescription: String
      let results: Set<String>
      let run: @Sendable (Log<String>) async -> Void

      init(
        _ name: String, _ results: String..., run: @escaping @Sendable (Log<String>) async -> Void
      ) {
        (testDescription, self.results, self.run) = (name, Set(results), run)
      }
    }

    @Test(arguments: scenarios) private func aSearchHasEachRealResult(_ scenario: Scenario) async {
      for _ in 0..<20 {
        let log = Log<String>()
        await scenario.run(log)
        #expect(scenario.results.contains(log.text))
      }
      let (logs, outcome) = await everyLog(Explorer(runs: 200)) { await scenario.run($1) }
      #expect(outcome.failure == nil, "\(outcome)")
      #expect(logs == scenario.results)
    }

    @Test func ordinaryWorkMayShareAGlobalActor() async {
      let ordinary = Task.detached {
        while !Task.isCancelled {
          for _ in 0..<100 { await Storage.shared.touch() }
          try? await Task.sleep(for: .milliseconds(2))
        }
      }
      defer { ordinary.cancel() }
      await explore(runs: 50) { _ in
        _ = Handle()
        await Task.immediate { @Storage in await waitInGroup() }.value
      }
      // Here the task often lands in the real mailbox, which the ordinary work drains at any moment.
      await explore(runs: 2_000) { _ in
        await Task { @Storage in
          await Task.immediate { await withTaskGroup(of: Void.self) { await $0.next() } }.value
        }.value
      }
    }

    @Test func aStepDoesNotKeepTheThreadThatDrainsForAnExecutor() async {
      let (store, executor, isBusy) = (Store(), QueueExecutor(), Log<Bool>())
      // The hop from the executor leaves the actor's drain on that executor's queue.
      let ordinary = Task.detached(executorPreference: executor) {
        await store.run {
          isBusy.add(true)
          usleep(100_000)
        }
      }
      while isBusy.entries.isEmpty { try? await Task.sleep(for: .milliseconds(1)) }
      await simulate { _ in
        let done = DispatchSemaphore(value: 0)
        await store.run {
          Task.detached(executorPreference: executor) { done.signal() }
          done.wait()
        }
      }
      await ordinary.value
    }

    private static let scenarios: [Scenario] = [
      Scenario("an actor on its own queue", "12", "21") { log in
        let database = Database()
        let task = Task { await database.run { log.add("1") } }
        await database.run { log.add("2") }
        await task.value
      },
      Scenario("deinits of two priorities", "12", "21") { log in
        let (ends, end) = AsyncStream<Void>.makeStream()
        let release: @Sendable (String) -> Void = { name in
          _ = Handle {
            log.add(name)
            end.yield()
          }
        }
        // Nothing awaits these tasks, which would raise their priority.
        Task.detached(priority: .low) {
          release("1")
          Task.detached(priority: .high) { release("2") }
        }
        for await _ in ends.prefix(2) {}
      },
      Scenario("a preference inside an actor", "12", "21") { log in
        let store = Store()
        let task = Task { await store.run(preferring: QueueExecutor()) { log.add("1") } }
        NSLock().withLock { log.add("2") }
        await task.value
      },
      Scenario("a child that inherits a preference", "") { _ in
        let store = Store()
        let task = Task.detached(executorPreference: QueueExecutor()) {
          async let child: Void = store.run()
          await Task.yield()
          await child
        }
        await store.run()
        await task.value
      },
      // The second child gets the memory of the first, whose step may not have ended.
      Scenario("one async let after another, under a preference", "") { _ in
        let store = Store()
        await withTaskExecutorPreference(QueueExecutor()) {
          for _ in 0..<2 {
            async let child: Void = store.run()
            await child
          }
        }
      },
      Scenario("a group on an actor, under a preference", "") { _ in
        await withTaskExecutorPreference(QueueExecutor()) { await waitInGroup() }
      },
      Scenario("a stream on an actor, under a preference", "") { _ in
        await withTaskExecutorPreference(QueueExecutor()) { await readStream() }
      },
      Scenario("a continuation on an actor, under a preference", "resumed") { log in
        await withTaskExecutorPreference(QueueExecutor()) { await awaitBlock(log) }
      },
      Scenario("a hop under a preference, while a handler runs", "") { _ in
        let (store, lock) = (Store(), NSLock())
        let task = Task.detached(executorPreference: QueueExecutor()) {
          await withTaskCancellationHandler {
            lock.withLock {}
            await store.run()
          } onCancel: {
            lock.withLock {}
          }
        }
        task.cancel()
        await task.value
      },
      Scenario("an immediate task that takes a preference", "12") { log in
        await Task { @Storage in
          let task = Task.immediate {
            await withTaskExecutorPreference(QueueExecutor()) { @Storage in log.add("2") }
          }
          log.add("1")
          await task.value
        }.value
      },
      Scenario("an immediate task that waits in a group", "") { _ in
        await Task { @Storage in
          await Task.immediate { await withTaskGroup(of: Void.self) { await $0.next() } }.value
        }.value
      },
      Scenario("an immediate task, while the actor is blocked", "") { _ in
        let disk = DispatchQueue(label: "disk")
        let saving = Task { @Storage in
          await Task.yield()
          disk.sync {}
        }
        await Task.immediate { @Storage in await waitInGroup() }.value
        await saving.value
      },
      Scenario("an immediate task, and its cancellation", "true", "false") { log in
        let store = Store()
        let task = Task.immediate { await store.run { log.add("\(Task.isCancelled)") } }
        task.cancel()
        await task.value
      },
      Scenario("an immediate task that prefers an executor", "") { _ in
        await Task { @Storage in
          await Task.immediate {
            await withTaskExecutorPreference(QueueExecutor()) {}
          }.value
        }.value
      },
      Scenario("an immediate task that overtakes its starter", "12", "21") { log in
        let task = Task.immediate {
          await withTaskExecutorPreference(QueueExecutor()) { log.add("1") }
        }
        log.add("2")
        await task.value
      },
      Scenario("one async let after another", "") { _ in
        for _ in 0..<2 {
          async let child: Void = Task.yield()
          await child
        }
      },
      Scenario("priorities in one class, and in two", "25 18 21 ") { log in
        let tasks = await Store().start([18, 21, 25], log)
        await withCheckedContinuation { done in
          // Awaiting a task would raise its priority.
          DispatchQueue.global().async {
            while log.entries.count < tasks.count { usleep(100) }
            done.resume()
          }
        }
      },
    ]
  }
#endif
