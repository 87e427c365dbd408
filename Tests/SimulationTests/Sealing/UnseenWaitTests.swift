#if INTERPOSED
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import Synchronization
  import TestSupport
  import Testing

  /// Waits that are made of something other than the usual locks. Each correct program also runs for real.
  @Suite struct UnseenWaitTests {
    @Test(.enabled(if: !isThreadSanitizerOn), arguments: HandMadeLock.all) func aLockKeepsOthersOut(
      _ kind: HandMadeLock
    ) async {
      let path = temporaryPath()
      defer { unlink(path) }
      @Sendable func count() -> Int {
        let (withLock, queue, total) = (kind.make(path), DispatchQueue(label: "log"), Box(0))
        DispatchQueue.concurrentPerform(iterations: 3) { _ in
          withLock {
            let old = total.value
            queue.sync {}
            usleep(10)
            total.value = old + 1
          }
        }
        return total.value
      }
      #expect(count() == 3)
      await explore(runs: 30) { _ in #expect(count() == 3) }
    }

    /// A process that another test starts has a copy of each descriptor, and so its lock, until it calls `exec`.
    @Test func aFileLockThatWasWaitedForInRealTimeKeepsOthersOut() async {
      let path = temporaryPath()
      defer { unlink(path) }
      await simulate { sim in
        @Sendable func withLock(_ body: (Int32) -> Void) {
          let file = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0o600)
          flock(file, LOCK_EX)
          body(file)
          close(file)
        }
        withLock { file in
          withoutCapture {
            let copy = fcntl(file, F_DUPFD_CLOEXEC, 0)
            Thread.detachNewThread {
              usleep(200_000)
              close(copy)
            }
          }
        }
        DispatchQueue.concurrentPerform(iterations: 2) { _ in withLock { _ in sleep(1) } }
        #expect(sim.elapsed == .seconds(2))
      }
    }

    @Test func aFutexThatIsNeverWokenIsADeadlock() async {
      let outcome = await Explorer(runs: 100).run { _ in
        let lock = FutexLock(wakes: false)
        DispatchQueue.concurrentPerform(iterations: 2) { _ in lock.withLock { usleep(10) } }
      }
      #expect(outcome.failure?.kind == .deadlock)
      #expect(outcome.failure?.text.contains("waits for a futex") == true)
    }

    @Test func aFutexAnswersAsTheKernelDoes() async {
      @Sendable func answers() -> [String] {
        let futex = Futex()
        return [futex.wait(for: 1), futex.wait(for: 0, milliseconds: 2), futex.wake()]
      }
      let real = answers()
      await simulate { sim in
        #expect(answers() == real)
        #expect(sim.elapsed == .milliseconds(2))
      }
    }

    @Test func aRealThreadMayWakeAFutex() async {
      let futex = Futex()
      await simulate { sim in
        DispatchQueue.global().async {
          while futex.word.load(ordering: .acquiring) == 0 { _ = futex.wait(for: 0) }
        }
        await sim.settle()
        try await sim.outside {
          futex.word.store(1, ordering: .releasing)
          _ = futex.wake()
        }
      }
    }

    @Test(arguments: [2, 3]) func aBarrierLetsAllGoOnceAllHaveCome(threadCount: Int) async {
      @Sendable func meet(_ threadCount: Int) -> String {
        nonisolated(unsafe) let barrier = UnsafeMutablePointer<pthread_barrier_t>.allocate(
          capacity: 1)
        defer { barrier.deallocate() }
        pthread_barrier_init(barrier, nil, 3)
        let log = Log<String>()
        let threads = (0..<threadCount).map { _ in
          startPthread {
            log.add("a")
            let serial = [pthread_barrier_wait(barrier), pthread_barrier_wait(barrier)]
            log.add("b")
            return serial.count { $0 == PTHREAD_BARRIER_SERIAL_THREAD }
          }
        }
        return "\(threads.map(join).reduce(0, +)) \(log.text)"
      }
      let real = meet(3)
      let outcome = await Explorer(runs: 50).run { _ in #expect(meet(threadCount) == real) }
      #expect(outcome.failure?.kind == (threadCount == 3 ? nil : .deadlock))
      #expect(outcome.failure?.text.contains("waits for a barrier") != false)
    }

    @Test func aSecondCallerWaitsForAPthreadOnce() async {
      enum Shared {
        static let log = Log<Int>()
      }
      await explore(runs: 20) { _ in
        nonisolated(unsafe) let once = UnsafeMutablePointer<pthread_once_t>.allocate(capacity: 1)
        defer { once.deallocate() }
        once.initialize(to: pthread_once_t())
        let before = Shared.log.entries.count
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          pthread_once(once) {
            sleep(1)
            Shared.log.add(1)
          }
          #expect(Shared.log.entries.count == before + 1)
        }
      }
    }

    /// The thread sanitizer has a `pthread_once` of its own, which is never reset.
    @Test(.disabled(if: isThreadSanitizerOn)) func aPthreadOnceThatTrapsCanBeCalledAgain() async {
      nonisolated(unsafe) let once = UnsafeMutablePointer<pthread_once_t>.allocate(capacity: 1)
      defer { once.deallocate() }
      once.initialize(to: pthread_once_t())
      #expect(await failure { _ in pthread_once(once) { abort() } }?.kind == .trapped)
      await simulate { sim in
        pthread_once(once) { sleep(1) }
        #expect(sim.elapsed == .seconds(1))
      }
    }

    @Test func aPollOfNothingIsASleep() async {
      await simulate { sim in
        var (time, ignored) = (
          timeval(tv_sec: 20, tv_usec: 0), pollfd(fd: -1, events: 1, revents: 1)
        )
        #expect(poll(nil, 0, 10_000) == 0 && select(0, nil, nil, nil, &time) == 0)
        #expect(poll(&ignored, 1, 30_000) == 0 && ignored.revents == 0)
        #expect(sim.elapsed == .seconds(60) && time.tv_sec == 0)
      }
      #expect(await failure { _ in poll(nil, 0, -1) }?.kind == .deadlock)
    }
  }

  struct HandMadeLock: Sendable, CustomTestStringConvertible {
    typealias Section = @Sendable (() -> Void) -> Void

    let testDescription: String
    /// It is given the path of a file that it may make.
    let make: @Sendable (String) -> Section

    static let all: [Self] = [
      Self(testDescription: "a futex") { _ in FutexLock(wakes: true).withLock },
      Self(testDescription: "a spin lock") { _ in
        let futex = Futex()
        return { body in
          while futex.word.exchange(1, ordering: .acquiring) == 1 {}
          body()
          futex.word.store(0, ordering: .releasing)
        }
      },
      onFile("flock, and its unlock") { file, body in
        flock(file, LOCK_EX)
        body()
        flock(file, LOCK_UN)
      },
      onFile("flock, and the close of a copy") { file, body in
        flock(file, LOCK_EX)
        let copy = fcntl(file, F_DUPFD_CLOEXEC, 0)
        body()
        close(copy)
      },
      onFile("a record lock of an open file") { file, body in
        let waitingCommand: Int32 = 38
        var range = flock()
        range.l_type = Int16(F_WRLCK)
        _ = fcntl(file, waitingCommand, &range)
        body()
      },
    ]

    private static func onFile(
      _ name: String, _ use: @escaping @Sendable (Int32, () -> Void) -> Void
    )
      -> Self
    {
      Self(testDescription: name) { path in
        { body in
          let file = open(path, O_CREAT | O_RDWR | O_CLOEXEC, 0o600)
          use(file, body)
          close(file)
        }
      }
    }
  }

  private final class Futex: Sendable {
    #if arch(x86_64)
      private static let systemCall = 202
    #else
      private static let systemCall = 98
    #endif

    let word = Atomic<UInt32>(0)

    func wait(for value: Int, milliseconds: Int? = nil) -> String {
      withUnsafePointer(to: timespec(tv_sec: 0, tv_nsec: (milliseconds ?? 0) * 1_000_000)) {
        call(128, value, milliseconds == nil ? 0 : Int(bitPattern: $0))
      }
    }

    func wake() -> String { call(129, 1, 0) }

    private func call(_ operation: Int, _ value: Int, _ time: Int) -> String {
      let address = withUnsafePointer(to: word) { Int(bitPattern: $0) }
      return Descriptor.outcome(callC("syscall", Self.systemCall, address, operation, value, time))
    }
  }

  /// The word is 0 if the lock is free, 1 if it is held, and 2 if someone may be waiting too.
  private struct FutexLock: Sendable {
    let wakes: Bool
    private let futex = Futex()

    init(wakes: Bool) {
      self.wakes = wakes
    }

    @Sendable func withLock(_ body: () -> Void) {
      if !futex.word.compareExchange(expected: 0, desired: 1, ordering: .acquiring).exchanged {
        while futex.word.exchange(2, ordering: .acquiring) != 0 { _ = futex.wait(for: 2) }
      }
      body()
      if futex.word.exchange(0, ordering: .releasing) == 2 && wakes { _ = futex.wake() }
    }
  }
#endif
