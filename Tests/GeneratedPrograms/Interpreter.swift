import Foundation
import TestSupport

/// Runs a program, on the real runtime or in a simulation. Its outcome is the order of its marks.
struct Interpreter: Sendable {
  /// The length of each sleep, delay and timeout.
  private static let microseconds = 100
  @TaskLocal private static var depth = 0

  private let world: World
  private var `guard`: World.Guard?

  @concurrent static func outcome(of program: [Action]) async -> String {
    let world = World()
    await Interpreter(world: world).perform(program, on: nil)
    await withCheckedContinuation { done in world.pending.notify(queue: .global()) { done.resume() }
    }
    return world.outcome
  }

  private var soon: DispatchTime { .now() + .microseconds(Self.microseconds) }
  private var unguarded: Interpreter { under(nil) }

  private func under(_ guard: World.Guard?) -> Interpreter {
    Interpreter(world: world, guard: `guard`)
  }

  private func mark(_ action: Action, _ suffix: String = "") {
    world.mark("\(action.number)\(suffix)", under: `guard`)
  }

  // MARK: - Async code

  /// A closure is on an isolated parameter's actor only if it captures it.
  private func mark(_ action: Action, on _: isolated (any Actor)?) async {
    mark(action)
  }

  private func perform(_ actions: [Action], on actor: isolated (any Actor)?) async {
    var started: [(task: Task<Void, Never>, isCancelled: Bool)] = []
    for action in actions {
      if case .task(let start, let priority, let isCancelled) = action.kind {
        started.append((begin(action.children, start, priority, on: actor), isCancelled))
      } else if action.kind.isAsync {
        await perform(action, on: actor)
      } else {
        block(on: [action])
      }
    }
    for (task, isCancelled) in started where isCancelled { task.cancel() }
    for (task, _) in started { await task.value }
  }

  private func begin(
    _ actions: [Action], _ start: Action.Start, _ priority: TaskPriority?,
    on actor: isolated (any Actor)?
  ) -> Task<Void, Never> {
    switch start {
    case .inheriting: Task(priority: priority) { await perform(actions, on: actor) }
    case .immediate: Task.immediate(priority: priority) { await perform(actions, on: actor) }
    case .detached: Task.detached(priority: priority) { await unguarded.perform(actions, on: nil) }
    case .onGlobalActor:
      Task(priority: priority) { @Shared in
        await under(world[.global as Action.Actor].guard).perform(actions, on: Shared.shared)
      }
    case .preferring:
      Task.detached(executorPreference: world.preferred, priority: priority) {
        await unguarded.perform(actions, on: nil)
      }
    }
  }

  private func perform(_ action: Action, on actor: isolated (any Actor)?) async {
    let children = action.children
    switch action.kind {
    case .yield:
      await Task.yield()
    case .sleep(let hasTolerance):
      let length = Duration.microseconds(Self.microseconds)
      try? await Task.sleep(for: length, tolerance: hasTolerance ? length : nil)
    case .continuation(let name):
      let work = later(children, on: name)
      await withCheckedContinuation { done in
        world[name].queue.async(flags: name.flags) {
          work()
          done.resume()
        }
      }
    case .failingGroup:
      try? await withThrowingDiscardingTaskGroup { group in
        for child in children {
          group.addTask {
            await unguarded.perform([child], on: nil)
            if child == children.first { throw CancellationError() }
          }
        }
      }
    case .call(let name):
      await under(world[name].guard).perform(children, on: world[name].actor)
    case .group(let cancelsAfterFirst):
      await withTaskGroup(of: Void.self) { group in
        for child in children { group.addTask { await unguarded.perform([child], on: nil) } }
        await group.next()
        await mark(action, on: actor)
        if cancelsAfterFirst { group.cancelAll() }
      }
    case .asyncLet:
      async let first: Void = unguarded.perform(Array(children.prefix(1)), on: nil)
      await perform(Array(children.dropFirst()), on: actor)
      await first
    case .preferring:
      await withTaskExecutorPreference(world.preferred) { await perform(children, on: actor) }
    case .handler:
      await withTaskCancellationHandler {
        await perform(children, on: actor)
      } onCancel: {
        unguarded.mark(action)
      }
    case .taskLocal:
      await Self.$depth.withValue(1) { await perform(children, on: actor) }
    default:
      let (stream, input) = AsyncStream<Int>.makeStream()
      let producer = Task.detached {
        for child in children {
          await unguarded.perform([child], on: nil)
          input.yield(child.number)
        }
        input.finish()
      }
      for await number in stream { mark(action, ":\(number)") }
      await producer.value
    }
  }

  // MARK: - Synchronous code

  private func block(on actions: [Action]) {
    for action in actions {
      let children = action.children
      switch action.kind {
      case .check:
        mark(action, Task.isCancelled ? "x" : "")
      case .locked:
        world.lock.withLock { under(world.lockGuard).block(on: children) }
      case .mutex:
        world.mutex.withLock { _ in under(world.mutexGuard).block(on: children) }
      case .sync(let name):
        world[name].queue.sync(flags: name.flags) { under(world[name].guard).block(on: children) }
      case .queued(let way, let name):
        let name = way.takesFlags ? name : name.plain
        way.give(later(children, on: name), to: world[name].queue, flags: name.flags, by: soon) {
          unguarded.mark(action)
        }
      case .thread:
        Thread(block: later(children, on: .global)).start()
      case .runLoop:
        let work = later(children, on: .global)
        Thread.detachNewThread {
          let delay = Double(Self.microseconds) / 1e6
          _ = Timer.scheduledTimer(withTimeInterval: delay, repeats: false) { _ in work() }
          RunLoop.current.run()
        }
      case .condition:
        let (condition, isDone) = (NSCondition(), Log<Bool>())
        let work = later(children, on: .global)
        Thread.detachNewThread {
          work()
          condition.withLock { isDone.add(true) }
          condition.signal()
        }
        condition.withLock { while isDone.entries.isEmpty { condition.wait() } }
        mark(action)
      case .twoWaiters:
        let semaphore = DispatchSemaphore(value: 0)
        for name in ["a", "b"] {
          world.pending.enter()
          Thread.detachNewThread {
            semaphore.wait()
            unguarded.mark(action, name)
            semaphore.signal()
            world.pending.leave()
          }
        }
        semaphore.signal()
      case .weakReference(let name):
        let work = later(children, on: name.plain)
        let mortal = Mortal(later([Action(kind: .mark, number: action.number)], under: nil))
        world[name].queue.async { [weak mortal] in withExtendedLifetime(mortal, work) }
      case .readWrite(let isWrite):
        _ =
          isWrite ? pthread_rwlock_wrlock(world.readWrite) : pthread_rwlock_rdlock(world.readWrite)
        unguarded.block(on: children)
        pthread_rwlock_unlock(world.readWrite)
      case .threadSleep:
        usleep(UInt32(Self.microseconds))
      case .loop:
        DispatchQueue.concurrentPerform(iterations: children.count) {
          unguarded.block(on: [children[$0]])
        }
      case .timedWait:
        let (semaphore, work) = (DispatchSemaphore(value: 0), later(children, on: .global))
        DispatchQueue.global().async {
          work()
          semaphore.signal()
        }
        mark(action, semaphore.wait(timeout: soon) == .timedOut ? "t" : "")
      case .isolatedDeinit:
        _ = Farewell(
          later(
            [Action(kind: .mark, number: action.number)],
            under: world[.global as Action.Actor].guard))
      default:
        mark(action)
      }
    }
  }

  private func later(_ actions: [Action], on queue: Action.Queue) -> @Sendable () -> Void {
    later(actions, under: world[queue].guard)
  }

  /// The program does not end before the result has been called.
  private func later(_ actions: [Action], under guard: World.Guard?) -> @Sendable () -> Void {
    world.pending.enter()
    return {
      under(`guard`).block(on: actions)
      world.pending.leave()
    }
  }
}

@Shared private final class Farewell {
  private let work: @Sendable () -> Void

  nonisolated init(_ work: @escaping @Sendable () -> Void) {
    self.work = work
  }

  isolated deinit { work() }
}

private final class Mortal: Sendable {
  private let work: @Sendable () -> Void

  init(_ work: @escaping @Sendable () -> Void) {
    self.work = work
  }

  deinit { work() }
}

extension Action.Kind {
  fileprivate var isAsync: Bool {
    switch self {
    case .yield, .sleep, .call, .task, .group, .asyncLet, .preferring, .handler, .taskLocal,
      .stream, .failingGroup, .continuation:
      true
    default: false
    }
  }
}

extension Action.Queue {
  fileprivate var flags: DispatchWorkItemFlags { self == .barrier ? .barrier : [] }
  fileprivate var plain: Action.Queue { self == .barrier ? .concurrent : self }
}
