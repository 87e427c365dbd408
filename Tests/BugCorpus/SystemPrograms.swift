#if INTERPOSED
  import Foundation
  import FoundationNetworking
  import StillwaterHTTP

  /// Programs that count on the system not doing something that it is free to do.
  let systemPrograms: [Program] = [
    Program("wait under an if") { _, isFixed in
      let (condition, isOpen) = (NSCondition(), Plain(false))
      DispatchQueue.global().async {
        condition.withLock {
          isOpen.value = true
          condition.signal()
        }
      }
      try condition.withLock {
        if !isOpen.value { repeat { condition.wait() } while isFixed && !isOpen.value }
        try require(isOpen.value, "the wait ended before the gate was open")
      }
    },
    Program("signal for the wrong waiter", fails: .deadlock) { sim, isFixed in
      let (condition, turn) = (NSCondition(), Plain(0))
      let advance: @Sendable () -> Void = {
        turn.value += 1
        if isFixed { condition.broadcast() } else { condition.signal() }
      }
      let done = DispatchGroup()
      // They wait in the order of their turns, so the longest waiter is always the right one.
      for own in 1...2 {
        DispatchQueue.global().async(group: done) {
          condition.withLock {
            while turn.value != own { condition.wait() }
            advance()
          }
        }
        await sim.settle()
      }
      condition.withLock(advance)
      await withCheckedContinuation { end in done.notify(queue: .global()) { end.resume() } }
    },
    Program("second read behind a writer", fails: .deadlock) { _, isFixed in
      let lock = WritersFirst()
      try runOnThreads([
        { lock.reading { if !isFixed { lock.reading {} } } }, { lock.writing {} },
      ])
    },
    Program("deinit on its own queue", fails: .deadlock) { sim, isFixed in
      var gauge: Gauge? = Gauge(waitsInDeinit: !isFixed)
      gauge?.sample()
      await Task.yield()
      gauge = nil
      await sim.settle()
    },
    Program("task blocks for a task", fails: .deadlock) { _, isFixed in
      let fetch: @Sendable () -> Void = {
        let done = DispatchSemaphore(value: 0)
        if isFixed {
          DispatchQueue.global().async { done.signal() }
        } else {
          Task { done.signal() }
        }
        done.wait()
      }
      await withTaskGroup { group in for _ in 0..<4 { group.addTask { fetch() } } }
    },
    Program("lock across an await", fails: .assertion) { _, isFixed in
      let lock = NSLock()
      let (take, give) = ({ @Sendable in lock.lock() }, { @Sendable in lock.unlock() })
      take()
      if !isFixed { await Task.yield() }
      give()
    },
    Program("notification under a queue", fails: .deadlock) { sim, isFixed in
      let (center, saved) = (NotificationCenter(), Notification.Name("saved"))
      let observer = center.addObserver(forName: saved, object: nil, queue: .main) { _ in }
      defer { center.removeObserver(observer) }
      let disk = DispatchQueue(label: "disk")
      let save: @Sendable () -> Void = {
        disk.sync { if !isFixed { center.post(name: saved, object: nil) } }
        if isFixed { center.post(name: saved, object: nil) }
      }
      await MainActor.run {
        DispatchQueue.global().async(execute: save)
        save()
      }
      await sim.settle()
    },
    Program("late refusal") { _, isFixed in
      let http = HTTPStubs()
      let delays: ClosedRange<Duration> = .milliseconds(50) ... .seconds(2)
      http.stub(.get("/me"), with: .status(401).delayed(within: delays))
      http.stub(.get("/token"), with: .text("new").delayed(within: delays))
      let account = Account(session: http.session, checksGeneration: isFixed)
      async let first: Void = account.load()
      async let second: Void = account.load()
      _ = try await (first, second)
      try require(http.requests.count == 3, "the token was refreshed twice")
    },
    Program("pause past a lease", drift: .seconds(15)) { _, isFixed in
      let store = LeasedStore(isFenced: isFixed)
      await withThrowingTaskGroup { group in
        for worker in 0..<2 {
          group.addTask {
            while true {
              if let end = await store.acquire(for: worker), Date() + 1 < end {
                return await store.write(as: worker)
              }
              try await Task.sleep(for: .seconds(1))
            }
          }
        }
      }
      try require(await !store.hasStaleWrite, "a worker wrote after its lease had gone to another")
    },
  ]

  private final class WritersFirst: @unchecked Sendable {
    private let lock = UnsafeMutablePointer<pthread_rwlock_t>.allocate(capacity: 1)

    init() {
      var options = pthread_rwlockattr_t()
      pthread_rwlockattr_init(&options)
      pthread_rwlockattr_setkind_np(&options, Int32(PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP))
      pthread_rwlock_init(lock, &options)
    }

    deinit { lock.deallocate() }

    func reading(_ body: () -> Void) {
      pthread_rwlock_rdlock(lock)
      body()
      pthread_rwlock_unlock(lock)
    }

    func writing(_ body: () -> Void) {
      pthread_rwlock_wrlock(lock)
      body()
      pthread_rwlock_unlock(lock)
    }
  }

  private final class Gauge: @unchecked Sendable {
    private let queue = DispatchQueue(label: "gauge")
    private let waitsInDeinit: Bool
    private var reading = 0

    init(waitsInDeinit: Bool) { self.waitsInDeinit = waitsInDeinit }

    deinit { if waitsInDeinit { queue.sync { reading = 0 } } }

    func sample() { queue.async { [weak self] in self?.reading += 1 } }
  }

  private actor Account {
    private let session: URLSession
    private let checksGeneration: Bool
    private var generation = 0
    private var refresh: Task<Void, any Error>?

    init(session: URLSession, checksGeneration: Bool) {
      (self.session, self.checksGeneration) = (session, checksGeneration)
    }

    func load() async throws {
      let sentWith = generation
      _ = try await session.data(from: URL(string: "https://api.test/me")!)
      if let refresh { return try await refresh.value }
      if checksGeneration && generation != sentWith { return }
      refresh = Task { _ = try await session.data(from: URL(string: "https://api.test/token")!) }
      defer { (refresh, generation) = (nil, generation + 1) }
      try await refresh?.value
    }
  }

  private actor LeasedStore {
    private let isFenced: Bool
    private var lease: (owner: Int, end: Date)?
    private(set) var hasStaleWrite = false

    init(isFenced: Bool) { self.isFenced = isFenced }

    func acquire(for worker: Int) -> Date? {
      if let lease, lease.end > Date() { return nil }
      lease = (worker, Date() + 10)
      return lease?.end
    }

    func write(as worker: Int) {
      if lease?.owner != worker && !isFenced { hasStaleWrite = true }
    }
  }
#endif
