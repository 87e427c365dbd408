#if INTERPOSED
  import CEventFiles
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  /// An event loop that a static has started, as SwiftNIO's shared group is.
  @Suite(.serialized) struct SharedLoopTests {
    @Test func aRunBorrowsTheLoopAndGivesItBack() async {
      await explore(runs: 30) { sim in
        let start = Date()
        let waited = await withCheckedContinuation { done in
          EventLoop.shared.execute(after: 3_600) {
            done.resume(returning: Date().timeIntervalSince(start))
          }
        }
        #expect(waited == 3_600 && sim.elapsed == .seconds(3_600))
      }
      await withCheckedContinuation { done in EventLoop.shared.execute(after: 0) { done.resume() } }
    }

    @Test(arguments: [false, true]) func aRaceWithTheLoopIsFoundAndReplays(isFixed: Bool) async {
      let body: @Sendable (Simulation) async throws -> Void = { _ in
        let (order, done) = (Log<String>(), DispatchSemaphore(value: 0))
        EventLoop.shared.execute(after: 0) {
          order.add("loop")
          done.signal()
        }
        if isFixed { done.wait() }
        order.add("body")
        if !isFixed { done.wait() }
        if order.entries != (isFixed ? ["loop", "body"] : ["body", "loop"]) { throw Bug() }
      }
      let failure = await Explorer(runs: 100).run(body).failure
      #expect(failure?.kind == (isFixed ? nil : .threw))
      guard let failure else { return }
      #expect(failure.text.contains("shared event loop 1"))
      #expect(await Explorer(.replay(failure.token)).run(body).failure?.kind == .threw)
    }

    @Test func searchesSideBySideTakeTurnsWithTheLoop() async {
      let visit: @Sendable () async -> Void = {
        await withCheckedContinuation { done in
          EventLoop.shared.execute(after: 60) { done.resume() }
        }
      }
      await withTaskGroup { group in
        for _ in 0..<4 {
          group.addTask {
            await explore(runs: 20) { sim in
              await visit()
              try sim.onOwnThread { _ = usleep(200) }
              await visit()
              #expect(sim.elapsed == .seconds(120))
            }
          }
        }
      }
    }

    @Test func aFailedRunLeavesTheLoopWorking() async {
      let failure = await failure { _ in
        EventLoop.shared.execute(after: 60) {}
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      }
      #expect(failure?.kind == .deadlock)
      await withCheckedContinuation { done in EventLoop.shared.execute(after: 0) { done.resume() } }
    }

    @Test func aLoopThatIsLeftStuckFailsLaterRunsByName() async {
      let first = await Explorer().run { _ in
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in
          EventLoop.doomed.execute(after: 0) { DispatchSemaphore(value: 0).wait() }
        }
      }
      #expect(first.failure?.kind == .deadlock)
      let second = await failure { _ in EventLoop.doomed.execute(after: 0) {} }
      #expect(second?.text.contains("An earlier run left a shared event loop stuck") == true)
    }
  }

  private final class EventLoop: Sendable {
    static let shared = EventLoop()
    static let doomed = EventLoop()

    private let event = eventfd(0, Int32(EFD_CLOEXEC))
    private let timer = timerfd_create(CLOCK_MONOTONIC, Int32(TFD_CLOEXEC))
    private let posted = Mutex<[(seconds: Int, work: @Sendable () -> Void)]>([])

    private init() {
      Thread.detachNewThread { self.run() }
    }

    /// It has one timer, so delayed work takes the place of any before it.
    func execute(after seconds: Int, _ work: @escaping @Sendable () -> Void) {
      posted.withLock { $0.append((seconds, work)) }
      eventfd_write(event, 1)
    }

    private func run() {
      let epoll = Epoll()
      for file in [event, timer] {
        epoll.change(EPOLL_CTL_ADD, Descriptor(file), EPOLLIN.rawValue, tag: UInt64(file))
      }
      var delayed: (() -> Void)?
      while true {
        for file in epoll.wait() {
          _ = Descriptor(Int32(file)).read()
          if file == timer, let work = delayed.take() { work() }
        }
        while let (seconds, work) = posted.withLock({ $0.isEmpty ? nil : $0.removeFirst() }) {
          var setting = itimerspec(
            it_interval: timespec(), it_value: timespec(tv_sec: seconds, tv_nsec: 0))
          if seconds > 0 { timerfd_settime(timer, 0, &setting, nil) }
          if seconds > 0 { delayed = work } else { work() }
        }
      }
    }
  }
#endif
