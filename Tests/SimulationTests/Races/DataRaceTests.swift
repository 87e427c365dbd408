#if INTERPOSED
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  @Suite(.enabled(if: areVariablesSeen)) struct DataRaceTests {
    private class Base { var inherited = 0 }

    private final class Model<Value>: Base, @unchecked Sendable {
      var flag = false
      var items: [Value] = []
      weak var delegate: AnyObject?
    }

    private enum Statics {
      nonisolated(unsafe) static var total = 0
      static let made: Int = {
        let (lock, cell) = (NSLock(), Cell(0))
        for _ in 0..<3 { lock.withLock { cell.value += 1 } }
        return cell.value
      }()
    }

    @Test(arguments: [
      "Model<Int>.flag", "Model<Int>.items", "Model<Int>.delegate", "Model<Int>.inherited",
      "Statics.total",
    ])
    func aRaceNamesItsVariableAndBothLines(name: String) async throws {
      let line = #line
      let outcome = await Explorer().run { _ in
        let model = Model<Int>()
        let write: @Sendable () -> Void = {
          switch name.split(separator: ".").last {
          case "flag": model.flag = true
          case "items": model.items.append(1)
          case "delegate": model.delegate = nil
          case "inherited": model.inherited = 1
          default: Statics.total = 1
          }
        }
        together(write) {
          _ = "\((model.flag, model.items, model.delegate, model.inherited, Statics.total))"
        }
      }
      let failure = try #require(outcome.failure)
      #expect(failure.kind == .dataRace)
      #expect(failure.text.contains("\(name):"), "\(failure)")
      let numbers = failure.text.matches(of: /(?:reads|writes) it .*?\.swift:(\d+)/).compactMap {
        Int($0.1)
      }
      #expect(numbers.count == 2 && numbers.allSatisfy((line..<#line).contains), "\(failure)")
    }

    @Test func aVariableWhereALockWasIsNoLock() async {
      let reuses = Log<Bool>()
      let outcome = await Explorer().run { _ in
        let old = Self.addressOfAUsedLock()
        let cell = Cell((0, 0, 0, 0, 0))
        reuses.add(ObjectIdentifier(cell) == old)
        together({ cell.value.0 = 1 }, { cell.value.0 = 2 })
      }
      #expect(outcome.failure?.kind == .dataRace && outcome.runs < 10, "\(reuses.entries)")
    }

    private static func addressOfAUsedLock() -> ObjectIdentifier {
      let cell = Cell(pthread_mutex_t())
      pthread_mutex_lock(&cell.value)
      pthread_mutex_unlock(&cell.value)
      return ObjectIdentifier(cell)
    }

    @Test func twoReadersAreNoRace() async {
      let outcome = await Explorer(.exhaustive()).run { _ in
        let cell = Cell(1)
        together({ #expect(cell.value == 1) }, { #expect(cell.value == 1) })
      }
      #expect(outcome.hasRunAll && (outcome.orderings == 1 || !seesAllSharing))
    }

    @Test(arguments: [false, true]) func aReadLockDoesNotGuardAWrite(isWriteLock: Bool) async {
      let outcome = await Explorer(runs: 100).run { _ in
        let (locks, cell) = (StoredLocks(), Cell(0))
        let write: @Sendable () -> Void = {
          _ =
            isWriteLock
            ? pthread_rwlock_wrlock(&locks.readWrite) : pthread_rwlock_rdlock(&locks.readWrite)
          cell.value += 1
          pthread_rwlock_unlock(&locks.readWrite)
        }
        together(write, write)
      }
      #expect(outcome.failure?.kind == (isWriteLock ? nil : .dataRace))
    }

    @Test(arguments: ["atomic", "semaphore", "continuation", "stream", "task"], [false, true])
    func publishedDataIsNoRace(means: String, isPublishedTooSoon: Bool) async {
      let outcome = await Explorer(runs: 200).run { sim in
        let cell = Cell(0)
        let produce: @Sendable (() -> Void) -> Void = { publish in
          if isPublishedTooSoon { publish() }
          cell.value = 1
          if !isPublishedTooSoon { publish() }
        }
        switch means {
        case "atomic":
          let flag = Flag()
          Task { produce { flag.set() } }
          while !flag.isSet { await Task.yield() }
        case "semaphore":
          let semaphore = DispatchSemaphore(value: 0)
          DispatchQueue.global().async { produce { semaphore.signal() } }
          ({ semaphore.wait() })()
        case "continuation":
          await withCheckedContinuation { done in Task { produce { done.resume() } } }
        case "stream":
          let (stream, output) = AsyncStream<Void>.makeStream()
          Task { produce { output.finish() } }
          for await _ in stream {}
        default:
          let task = Task { produce {} }
          if !isPublishedTooSoon { await task.value }
        }
        #expect(cell.value == 1 || isPublishedTooSoon)
      }
      #expect(outcome.failure?.kind == (isPublishedTooSoon ? .dataRace : nil), "\(outcome)")
    }

    /// The sanitizer holds a signal back until the thread's next call into it.
    @Test(.disabled(if: isThreadSanitizerOn), arguments: [false, true])
    func aLockThatIsMadeOfAnAtomicIsNoRaceAndNoStall(yields: Bool) async {
      let outcome = await Explorer(runs: 100).run { _ in
        let (lock, cell) = (Flag(), Cell(0))
        let add: @Sendable () -> Void = {
          while lock.value.exchange(true, ordering: .acquiring) { if yields { sched_yield() } }
          cell.value += 1
          lock.value.store(false, ordering: .releasing)
        }
        together(add, add)
        #expect(cell.value == 2)
      }
      #expect(outcome.failure == nil)
      #expect(outcome.description.contains("waiting for an atomic") == !yields)
    }

    @Test func aVariableAtAReusedAddressIsNotShared() async {
      let outcome = await Explorer(.exhaustive()).run { _ in
        let work: @Sendable () -> Void = {
          for _ in 0..<20 { NSLock().withLock { Cell(0).value += 1 } }
        }
        together(work, work)
      }
      #expect(outcome.hasRunAll && (outcome.orderings == 1 || !seesAllSharing))
    }

    @Test func nothingInAStaticsInitializerIsAPoint() async {
      let outcome = await Explorer(.exhaustive()).run { _ in
        together({ _ = Statics.made }, { _ = Statics.made })
      }
      #expect(outcome.hasRunAll && (outcome.orderings == 1 || !seesAllSharing))
    }

    @Test func suspensionsAloneReportNoRace() async {
      await explore(runs: 20, switching: .atSuspensions) { _ in
        let cell = Cell(0)
        together({ cell.value += 1 }, { cell.value += 1 })
        #expect(cell.value == 2)
      }
    }

    @Test func aPointLeavesErrnoAlone() async {
      await explore(.random, runs: 50) { _ in
        let lock = NSLock()
        let fail: @Sendable (Int32) -> Void = { code in
          errno = code
          let seen = lock.withLock { errno }
          #expect(seen == code)
        }
        together({ fail(EPERM) }, { fail(ENOENT) })
      }
    }
  }
#endif
