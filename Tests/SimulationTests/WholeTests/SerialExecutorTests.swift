#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  private typealias Original = @convention(thin) (UnownedJob) -> Void
  private typealias Hook = @convention(thin) (UnownedJob, Original) -> Void

  private var enqueueHook: UnsafeMutablePointer<Hook?> {
    dlsym(dlopen(nil, RTLD_NOW), "swift_task_enqueueGlobal_hook").assumingMemoryBound(
      to: Hook?.self)
  }

  nonisolated(unsafe) private var keptJobs: [UnownedJob] = []

  private func wait(for semaphore: DispatchSemaphore) { semaphore.wait() }

  /// What `withMainSerialExecutor` does.
  @MainActor private func serially(_ body: @MainActor () async -> Void) async {
    enqueueHook.pointee = { job, _ in MainActor.shared.enqueue(job) }
    await body()
    enqueueHook.pointee = nil
  }

  private actor Visited {
    func add(_ mark: String, to log: Log<String>) { log.add(mark) }
  }

  @MainActor private func interleave() async -> String {
    let (log, actor) = (Log<String>(), Visited())
    let first = Task.detached {
      log.add("a")
      await Task.yield()
      log.add("b")
      await actor.add("c", to: log)
    }
    let second = Task {
      log.add("d")
      await Task.yield()
      log.add("e")
      await Task.yield()
      log.add("f")
    }
    _ = await (first.value, second.value)
    return log.text
  }

  @MainActor @Suite(.ownProcess) struct SerialExecutorTests {
    @Test func everyRunHasTheOrderOfTheRealThing() async {
      var real = ""
      await serially { real = await interleave() }
      await explore(runs: 200) { _ in
        await serially {
          let order = await interleave()
          #expect(order == real)
        }
      }
      let unordered = await Explorer().run { _ in #expect(await interleave() == real) }
      #expect(unordered.failure?.kind == .assertion)
    }

    /// The validation diagrams of swift-async-algorithms work like this.
    @Test func aThreadMayRunTheJobsFromAQueueOfItsOwn() async {
      await explore(runs: 50) { _ in
        let (log, hasEnded) = (Log<String>(), DispatchSemaphore(value: 0))
        Thread.detachNewThread {
          enqueueHook.pointee = { job, _ in keptJobs.append(job) }
          for mark in ["a", "b"] { Task.detached { log.add(mark) } }
          while let job = keptJobs.popLast() {
            job.runSynchronously(on: globalConcurrentExecutor.asUnownedTaskExecutor())
          }
          enqueueHook.pointee = nil
          hasEnded.signal()
        }
        wait(for: hasEnded)
        #expect(log.text == "ba")
      }
    }
  }
#endif
