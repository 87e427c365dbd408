#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  private typealias Original = @convention(thin) (UnownedJob) -> Void
  private typealias Hook = @convention(thin) (UnownedJob, Original) -> Void

  /// What `withMainSerialExecutor` does.
  @MainActor private func serially(_ body: @MainActor () async -> Void) async {
    let hook = dlsym(dlopen(nil, RTLD_NOW), "swift_task_enqueueGlobal_hook")
      .assumingMemoryBound(to: Hook?.self)
    hook.pointee = { job, _ in MainActor.shared.enqueue(job) }
    await body()
    hook.pointee = nil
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
  }
#endif
