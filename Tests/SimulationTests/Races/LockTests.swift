#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  @Suite struct LockTests {
    @Test(arguments: AnyLock.all, [false, true])
    func aGapBetweenTwoSectionsIsFound(lock: AnyLock, isOneSection: Bool) async {
      let outcome = await Explorer(runs: 100).run { _ in
        let (section, count) = (lock.make(), Cell(0))
        let add: @Sendable () -> Void = {
          if isOneSection { return section { count.value += 1 } }
          var seen = 0
          section { seen = count.value }
          section { count.value = seen + 1 }
        }
        together(add, add)
        if count.value != 2 { throw Bug() }
      }
      #expect(outcome.failure?.kind == (isOneSection ? nil : .threw), "\(outcome)")
    }

    @Test(arguments: AnyLock.waiting, [false, true])
    func oppositeOrdersDeadlock(lock: AnyLock, isSameOrder: Bool) async throws {
      let body: @Sendable (Simulation) -> Void = { _ in
        let (first, second) = (lock.make(), lock.make())
        together(
          { first { second {} } }, { isSameOrder ? first { second {} } : second { first {} } })
      }
      let outcome = await Explorer(runs: 100).run(body)
      #expect(outcome.failure?.kind == (isSameOrder ? nil : .deadlock), "\(outcome)")
      guard let token = outcome.failure?.token else { return }
      #expect(await Explorer(.replay(token)).run(body).failure?.kind == .deadlock)
    }

    @Test func theSuspensionsAloneDoNotShowIt() async {
      let outcome = await Explorer(.exhaustive()).run(switching: .atSuspensions) { _ in
        let (first, second) = (NSLock(), NSLock())
        together(
          { first.withLock { second.withLock {} } }, { second.withLock { first.withLock {} } })
      }
      #expect(outcome.isExhaustive && outcome.runs == 2)
      #expect(outcome.description.contains("not at locks or variables"))
    }

    @Test func aDeadlockIsReportedAtOnceBesideATicker() async {
      let failure = await failure { sim in
        Task { while true { try await Task.sleep(for: .seconds(1)) } }
        await sim.advance(by: .seconds(3))
        let lock = NSLock()
        lock.withLock { lock.withLock {} }
      }
      #expect(
        failure?.text.contains("Deadlock at 3s: a step waits for a lock that it holds") == true)
    }

    @Test(.enabled(if: areVariablesSeen)) func theReportNamesBothCallersOfAHelper() async throws {
      let lock = NSLock()
      func guarded(_ work: @escaping () -> Void) {
        lock.lock()
        work()
        lock.unlock()
      }
      let (inner, line) = ({ guarded {} }, #line)
      let text = try #require(await failure { _ in guarded(inner) }).text
      #expect(
        text.contains(try Regex("took lock 1 .* called from .*:\(line + 1) .* waits for lock 1")))
      #expect(text.contains(try Regex("waits for lock 1 .* called from .*:\(line) ")))
    }

    @Test func aMutexTakenTwiceIsADeadlockAndNoTrap() async {
      let failure = await failure { _ in
        let locks = StoredLocks()
        locks.modern.withLock { _ in locks.modern.withLock { _ in } }
      }
      #expect(failure?.kind == .deadlock)
    }

    @Test(arguments: [false, true]) func aReaderThatWantsToWriteWaitsForItself(upgrades: Bool) async
    {
      let failure = await failure { _ in
        let locks = StoredLocks()
        pthread_rwlock_rdlock(&locks.readWrite)
        _ =
          upgrades
          ? pthread_rwlock_wrlock(&locks.readWrite) : pthread_rwlock_rdlock(&locks.readWrite)
        for _ in 0..<2 { pthread_rwlock_unlock(&locks.readWrite) }
      }
      #expect(failure?.kind == (upgrades ? .deadlock : nil))
    }

    @Test func aWaitWithADeadlineIsNoDeadlock() async {
      let (logs, outcome) = await everyLog { sim, log in
        let (first, second) = (NSLock(), NSLock())
        together(
          { first.withLock { second.withLock {} } },
          { second.withLock { if first.lock(before: Date() + 5) { first.unlock() } } })
        log.add("\(sim.elapsed)")
      }
      #expect(outcome.hasRunAll, "\(outcome)")
      #expect(logs == ["0.0 seconds", "5.0 seconds"])
    }

    /// The thread sanitizer objects to an unlock on another thread.
    @Test(.disabled(if: isThreadSanitizerOn)) func aLockThatIsHeldAcrossAnAwaitKeepsOthersOut()
      async
    {
      let (logs, outcome) = await everyLog(Explorer(.fifo)) { _, log in
        let lock = NSLock()
        let (take, give) = ({ @Sendable in lock.lock() }, { @Sendable in lock.unlock() })
        for name in ["a", "b"] {
          Task {
            take()
            log.add(name)
            await Task.yield()
            log.add(name)
            give()
          }
        }
      }
      #expect(outcome.failure == nil)
      #expect(logs == ["aabb"])
    }

    /// Reducing runs the body again, which would wait for ever if the dead run had kept them.
    @Test(arguments: AnyLock.waiting.filter { !$0.testDescription.contains("POSIX") })
    func locksThatOutliveADeadlockedRunAreFree(lock: AnyLock) async {
      let (first, second) = (lock.make(), lock.make())
      let outcome = await Explorer().run { _ in
        together({ first { second {} } }, { second { first {} } })
      }
      #expect(outcome.failure?.kind == .deadlock, "\(outcome)")
      var count = 0
      first { second { count += 1 } }
      #expect(count == 1)
    }

    @Test(arguments: AnyLock.waiting.filter { !$0.testDescription.contains("POSIX") })
    func aRunAndRealThreadsCanShareALock(lock: AnyLock) async {
      let (section, count) = (lock.make(), Cell(0))
      let add: @Sendable () -> Void = { for _ in 0..<10 { section { count.value += 1 } } }
      let real = Task.detached { for _ in 0..<200 { add() } }
      await explore(.random, runs: 50) { _ in together(add, add) }
      await real.value
      #expect(count.value == 200 * 10 + 50 * 20)
    }

    /// The thread sanitizer reports these calls as mistakes, which some are.
    @Test(.disabled(if: isThreadSanitizerOn)) func eachCallReturnsWhatTheRealOneDoes() async {
      let results: @Sendable () -> [Int32] = {
        let locks = StoredLocks()
        var past = timespec(tv_sec: 1, tv_nsec: 0)
        let withErrno: (Int32) -> Int32 = { $0 == 0 ? 0 : errno }
        return [
          pthread_mutex_trylock(&locks.mutex), pthread_mutex_trylock(&locks.mutex),
          pthread_mutex_timedlock(&locks.mutex, &past), pthread_mutex_unlock(&locks.mutex),
          pthread_mutex_lock(&locks.checked), pthread_mutex_lock(&locks.checked),
          pthread_mutex_unlock(&locks.checked), pthread_mutex_unlock(&locks.checked),
          pthread_rwlock_rdlock(&locks.readWrite), pthread_rwlock_tryrdlock(&locks.readWrite),
          pthread_rwlock_trywrlock(&locks.readWrite),
          pthread_rwlock_timedwrlock(&locks.readWrite, &past),
          pthread_rwlock_unlock(&locks.readWrite), pthread_rwlock_unlock(&locks.readWrite),
          pthread_rwlock_wrlock(&locks.readWrite), pthread_rwlock_rdlock(&locks.readWrite),
          pthread_rwlock_wrlock(&locks.readWrite), pthread_rwlock_unlock(&locks.readWrite),
          pthread_spin_trylock(&locks.spin), pthread_spin_trylock(&locks.spin),
          pthread_spin_unlock(&locks.spin),
          withErrno(sem_trywait(&locks.semaphore)), withErrno(sem_trywait(&locks.semaphore)),
          withErrno(sem_timedwait(&locks.semaphore, &past)), withErrno(sem_post(&locks.semaphore)),
          // Swift 6.2 traps on this.
          isSwift63OrLater
            ? locks.modern.withLock { _ in locks.modern.withLockIfAvailable { _ in 1 } ?? 2 } : 2,
        ]
      }
      let real = results()
      await explore(runs: 5) { _ in #expect(results() == real) }
    }
  }
#endif
