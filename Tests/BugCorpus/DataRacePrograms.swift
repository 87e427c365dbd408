#if INTERPOSED
  import Foundation
  import Stillwater

  let dataRacePrograms: [Program] = [
    Program("unguarded counter", fails: .dataRace) { _, isFixed in
      let (count, lock) = (Plain(0), NSLock())
      let add: Block = {
        if isFixed { lock.withLock { count.value += 1 } } else { count.value += 1 }
      }
      try runOnThreads([add, add])
    },
    Program("lazy property", fails: .dataRace) { _, isFixed in
      let service = Service()
      if isFixed { _ = service.decoder }
      try runOnThreads([{ _ = service.decoder }, { _ = service.decoder }])
    },
    Program("double-checked lock", fails: .dataRace) { _, isFixed in
      let (cached, lock) = (Plain<Int?>(nil), NSLock())
      let load: Block = {
        if !isFixed && cached.value != nil { return }
        lock.withLock { cached.value = cached.value ?? 42 }
      }
      try runOnThreads([load, load])
    },
    Program("write with no barrier", fails: .dataRace) { sim, isFixed in
      let entries = Plain<[String: Int]>([:])
      let queue = DispatchQueue(label: "cache", attributes: .concurrent)
      queue.async(flags: isFixed ? .barrier : []) { entries.value["a"] = 1 }
      queue.async { _ = entries.value["a"] }
      await sim.settle()
    },
    Program("two locks, one variable", fails: .dataRace) { _, isFixed in
      let (total, first) = (Plain(0), NSLock())
      let second = isFixed ? first : NSLock()
      try runOnThreads([
        { first.withLock { total.value += 1 } }, { second.withLock { total.value += 2 } },
      ])
    },
    Program("captured flag", fails: .dataRace) { _, isFixed in
      nonisolated(unsafe) var hasFinished = false
      let lock = isFixed ? NSLock() : nil
      let finish: Block = {
        lock?.lock()
        if !hasFinished { hasFinished = true }
        lock?.unlock()
      }
      try runOnThreads([finish, finish])
    },
    Program("cancellation handler", fails: .dataRace) { sim, isFixed in
      let (request, lock) = (Plain<Int?>(nil), NSLock())
      let task = Task {
        await withTaskCancellationHandler {
          if isFixed { lock.withLock { request.value = 1 } } else { request.value = 1 }
          await Task.yield()
        } onCancel: {
          _ = isFixed ? lock.withLock { request.value } : request.value
        }
      }
      sim.cancelAnywhere(task)
      await task.value
    },
    Program("escaped from an actor", fails: .dataRace) { _, isFixed in
      let owner = Owner()
      let reader = Task { isFixed ? await owner.count : owner.items.value.count }
      await owner.add()
      _ = await reader.value
    },
    Program("one among thousands", fails: .dataRace) { _, isFixed in
      let shared = Plain(0)
      let work: Block = {
        let target = isFixed ? Plain(0) : shared
        for index in 0..<2_000 { (index == 1_234 ? target : Plain(0)).value += 1 }
      }
      try runOnThreads([work, work])
    },
  ]

  private final class Service: @unchecked Sendable {
    lazy var decoder = Plain(0)
  }

  private actor Owner {
    nonisolated let items = Plain<[Int]>([])

    var count: Int { items.value.count }

    func add() { items.value.append(1) }
  }
#endif
