#if INTERPOSED
  import Foundation
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  @Suite(.enabled(if: seesAllSharing)) struct PruningTests {
    private actor Counter {
      private var count = 0
      func add() { count += 1 }
    }

    private final class Shared: @unchecked Sendable {
      var number = 0
    }

    private static let older = Atomic(0)

    @Test(arguments: [Explorer.Switching.anywhere, .atSuspensions])
    func stepsThatShareNothingAreRunInOneOrder(switching: Explorer.Switching) async {
      let outcome = await Explorer(.exhaustive(), runs: 50).run(switching: switching) { sim in
        for _ in 0..<8 {
          Task {
            let counter = Counter()
            let lock = Mutex(0)
            for _ in 0..<4 {
              await counter.add()
              lock.withLock { $0 += 1 }
            }
          }
        }
        await sim.settle()
      }
      #expect(outcome.isExhaustive && outcome.orderings >= 1, "\(outcome)")
    }

    private struct Use: Sendable, CustomTestStringConvertible {
      let spot: String?
      let use: @Sendable () -> Void
      var testDescription: String { spot ?? "nothing hidden" }
    }

    private static let uses = [
      Use(spot: "atomics") { _ = Atomic(false) }, Use(spot: "atomics") { _ = Atomic<Int32>(0) },
      Use(spot: "atomics") { older.add(1, ordering: .relaxed) },
      Use(spot: "unsafe pointers") { UnsafeMutablePointer<Int>.allocate(capacity: 1).deallocate() },
      Use(spot: "key paths") {
        // The compiler follows a key path that it can see by itself.
        for path in [\Shared.number] { Shared()[keyPath: path] = 1 }
      },
      Use(spot: nil) { Mutex(0).withLock { $0 += 1 } },
      Use(spot: nil) {
        let lock = UnsafeMutablePointer<pthread_mutex_t>.allocate(capacity: 1)
        pthread_mutex_init(lock, nil)
        lock.deallocate()
      },
    ]

    @Test(arguments: uses) private func aSearchWithABlindSpotIsNeverComplete(_ example: Use) async {
      let (spot, use) = (example.spot, example.use)
      let outcome = await Explorer(.exhaustive()).run { _ in
        DispatchQueue.concurrentPerform(iterations: 2) { _ in use() }
      }
      #expect(outcome.isExhaustive == (spot == nil))
      #expect(
        outcome.description.contains("\(spot ?? ""), where the search cannot switch")
          == (spot != nil))
    }

    @Test func withAnAtomicEveryOrderOfStepsIsStillRun() async {
      let (logs, _) = await everyLog { sim, log in
        let order = Atomic(0)
        DispatchQueue.concurrentPerform(iterations: 4) { index in
          order.store(order.load(ordering: .relaxed) * 10 + index + 1, ordering: .relaxed)
        }
        log.add("\(order.load(ordering: .relaxed))")
      }
      #expect(logs.count == 24)
    }

    @Test func sharingThatLeavesNoSignIsCaughtByTheCrossCheck() async {
      nonisolated(unsafe) let last = UnsafeMutablePointer<Int>.allocate(capacity: 1)
      defer { last.deallocate() }
      let outcome = await Explorer(.exhaustive()).run { _ in
        DispatchQueue.concurrentPerform(iterations: 2) { last.pointee = $0 }
        if last.pointee == 0 { throw Bug() }
      }
      #expect(outcome.failure?.kind == .threw)
    }

    @Test(arguments: [false, true]) func aDeinitRunsOnEachAgentThatCouldLetGoLast(isWeak: Bool)
      async
    {
      final class Mortal: Sendable {
        let log: Log<String>
        init(_ log: Log<String>) { self.log = log }
        deinit { log.add(DispatchQueue.getSpecific(key: key) ?? "body") }
      }
      let (logs, outcome) = await everyLog { sim, log in
        let (queue, done) = (DispatchQueue(label: "queue"), Log<Int>())
        queue.setSpecific(key: key, value: "queue")
        var mortal: Mortal? = Mortal(log)
        if isWeak {
          queue.async { [weak mortal] in withExtendedLifetime(mortal) { done.add(0) } }
        } else {
          queue.async { [mortal] in withExtendedLifetime(mortal) { done.add(0) } }
        }
        mortal = nil
        await sim.settle()
      }
      #expect(logs == ["body", "queue"] && outcome.isExhaustive)
    }
  }

  private let key = DispatchSpecificKey<String>()
#endif
