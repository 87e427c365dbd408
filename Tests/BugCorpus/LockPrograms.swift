#if INTERPOSED
  import Foundation
  import Stillwater

  private typealias Waiter = CheckedContinuation<Void, Never>

  /// Every variable here is guarded. The bugs are in the gaps between sections, or in their order.
  let lockPrograms: [Program] = [
    Program("two sections, one update") { _, isFixed in
      let count = Guarded(0)
      let add: Block = { if isFixed { count.update { $0 += 1 } } else { count.value += 1 } }
      try runOnThreads([add, add])
      try require(count.value == 2, "an update was lost")
    },
    Program("wake-up between sections", fails: .deadlock) { _, isFixed in
      let state = Guarded<(hasMail: Bool, waiter: Waiter?)>((false, nil))
      let receiver = Task {
        if state.value.hasMail { return }
        await withCheckedContinuation { waiter in
          let goesOn = state.update { state in
            if !(isFixed && state.hasMail) { state.waiter = waiter }
            return state.waiter == nil
          }
          if goesOn { waiter.resume() }
        }
      }
      Task {
        state.update { state in
          state.hasMail = true
          return state.waiter.take()
        }?.resume()
      }
      await receiver.value
    },
    Program("opposite lock orders", fails: .deadlock) { _, isFixed in
      let (source, cache) = (NSLock(), NSLock())
      let (outer, inner) = isFixed ? (source, cache) : (cache, source)
      try runOnThreads([
        { source.withLock { cache.withLock {} } }, { outer.withLock { inner.withLock {} } },
      ])
    },
    Program("dining philosophers", fails: .deadlock) { _, isFixed in
      let forks = (0..<4).map { _ in NSLock() }
      DispatchQueue.concurrentPerform(iterations: 4) { seat in
        let pair = isFixed ? [seat, (seat + 1) % 4].sorted() : [seat, (seat + 1) % 4]
        forks[pair[0]].withLock { forks[pair[1]].withLock {} }
      }
    },
    Program("lock against queue", fails: .deadlock) { _, isFixed in
      let (lock, queue) = (NSLock(), DispatchQueue(label: "state"))
      queue.async { lock.withLock {} }
      try runOnThreads([
        { isFixed ? queue.sync { lock.withLock {} } : lock.withLock { queue.sync {} } }
      ])
    },
    Program("resume under a lock", fails: .deadlock) { sim, isFixed in
      let state = Guarded<(isOver: Bool, waiter: Waiter?)>((false, nil))
      let close: @Sendable () -> Void = {
        state.update { state -> Waiter? in
          state.isOver = true
          if !isFixed { state.waiter.take()?.resume() }
          return state.waiter.take()
        }?.resume()
      }
      let reader = Task {
        await withTaskCancellationHandler {
          await withCheckedContinuation { waiter in
            state.update { state -> Waiter? in
              if !state.isOver { state.waiter = waiter }
              return state.isOver ? waiter : nil
            }?.resume()
          }
        } onCancel: {
          close()
        }
      }
      Task { close() }
      sim.cancelAnywhere(reader)
      await reader.value
    },
    Program("cancel between sections", fails: .deadlock) { sim, isFixed in
      let state = Guarded<(isCancelled: Bool, waiter: Waiter?)>((false, nil))
      let task = Task {
        await withTaskCancellationHandler {
          if state.value.isCancelled { return }
          await withCheckedContinuation { waiter in
            state.update { state -> Waiter? in
              if isFixed && state.isCancelled { return waiter }
              state.waiter = waiter
              return nil
            }?.resume()
          }
        } onCancel: {
          state.update { state in
            state.isCancelled = true
            return state.waiter.take()
          }?.resume()
        }
      }
      task.cancel()
      await task.value
    },
    Program("yield after unlocking") { _, isFixed in
      let (numbers, (stream, output)) = (Guarded(0), AsyncStream<Int>.makeStream())
      let send: Block = {
        let number = numbers.update { number in
          number += 1
          if isFixed { output.yield(number) }
          return number
        }
        if !isFixed { output.yield(number) }
      }
      try runOnThreads([send, send])
      output.finish()
      try require(await stream.reduce([]) { $0 + [$1] } == [1, 2], "out of order")
    },
    Program("lost signal", fails: .deadlock) { _, isFixed in
      let (condition, isReady) = (NSCondition(), Guarded(false))
      let wait: Block = {
        if isReady.value { return }
        condition.withLock {
          if !(isFixed && isReady.value) { condition.wait() }
        }
      }
      let signal: Block = {
        isReady.value = true
        condition.withLock { condition.signal() }
      }
      try runOnThreads([wait, signal])
    },
    Program("started before it is stored") { sim, isFixed in
      let running = Guarded<[Int: Task<Void, Never>]>([:])
      let start: @Sendable () -> Task<Void, Never> = { Task { running.update { $0[1] = nil } } }
      if isFixed {
        running.update { $0[1] = start() }
      } else {
        let task = start()
        running.update { $0[1] = task }
      }
      await sim.settle()
      try require(running.value.isEmpty, "a finished task is still listed")
    },
  ]
#endif
