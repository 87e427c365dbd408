import Foundation
import Stillwater
import TestSupport
import Testing

struct Subject: Sendable, CustomTestStringConvertible {
  let testDescription: String
  var kinds: [Simulation.Failure.Kind] = [.assertion]
  let explore: @Sendable (Explorer, _ isBroken: Bool) async -> Explorer.Outcome

  private static let actors: [Subject] = [
    Subject(testDescription: "a reentrant actor") { explorer, isBroken in
      await explorer.runOperations(on: { Wallet(isBroken: isBroken) }) { operations in
        operations.add("deposit", 1...2) { await $0.deposit($1) }
        operations.add("withdraw", 1...2) { try await $0.withdraw($1) }
        operations.add("balance") { await $0.balance }
      }
    },
    Subject(testDescription: "a token refresher") { explorer, isBroken in
      await explorer.runOperations(on: { TokenRefresher(isBroken: isBroken) }) { operations in
        operations.add("token") { await $0.token() }
        operations.add("invalidate") { await $0.invalidate() }
      }
    },
    Subject(testDescription: "an async semaphore", kinds: [.deadlock]) { explorer, isBroken in
      await explorer.runOperations(on: { AsyncSemaphore(isBroken: isBroken) }) { operations in
        operations.add("wait") { await $0.wait() }
        operations.add("signal") { await $0.signal() }
      }
    },
    Subject(testDescription: "a channel") { explorer, isBroken in
      await explorer.runOperations(on: { Rendezvous(isBroken: isBroken) }) { operations in
        operations.add("send", 0...1) { await $0.send($1) }
        operations.add("receive") { await $0.receive() }
      }
    },
    Subject(testDescription: "a view model") { explorer, isBroken in
      await explorer.runOperations(on: { await LikesModel(isBroken: isBroken) }) { operations in
        operations.add("like") { await $0.like() }
        operations.add("count") { @MainActor in $0.count }
      }
    },
  ]

  private static let locked: [Subject] = [
    Subject(testDescription: "an LRU cache") { explorer, isBroken in
      await explorer.runOperations(on: { LRUCache(isBroken: isBroken) }) { operations in
        operations.add("get", 0...2) { $0.get($1) }
        operations.add("put", 0...2) { $0.put($1) }
        operations.add("remove", 0...2) { $0.remove($1) }
      }
    },
    Subject(testDescription: "a count that is kept apart") { explorer, isBroken in
      await explorer.runOperations(on: { Registry(isBroken: isBroken) }) { operations in
        operations.add("claim", ["ada", "bob"]) { try $0.claim($1) }
        operations.add("count") { $0.count }
      }
    },
    Subject(testDescription: "a blocking semaphore") { explorer, isBroken in
      await explorer.runOperations(on: { BlockingSemaphore(isBroken: isBroken) }) { operations in
        operations.add("wait") { $0.wait() }
        operations.add("signal") { $0.signal() }
      }
    },
    Subject(testDescription: "a lock-free stack") { explorer, isBroken in
      await explorer.runOperations(on: { LockFreeStack(isBroken: isBroken) }) { operations in
        operations.add("push", 0...2) { $0.push($1) }
        operations.add("pop") { $0.pop() }
      }
    },
    Subject(testDescription: "a lock-free queue") { explorer, isBroken in
      await explorer.runOperations(on: { LockFreeQueue(isBroken: isBroken) }) { operations in
        operations.add("enqueue", 0...2) { $0.enqueue($1) }
        operations.add("dequeue") { $0.dequeue() }
      }
    },
    Subject(testDescription: "a memo") { explorer, isBroken in
      await explorer.runOperations(on: { Memo(isBroken: isBroken) }) { operations in
        operations.add("value", [(0, 1), (0, 2), (1, 1)]) { $0.value(for: $1.0, orElse: $1.1) }
      }
    },
  ]

  #if INTERPOSED
    static let all = actors + locked
  #else
    static let all = actors
  #endif
}

extension Simulation.Failure {
  /// How many rows its table of calls has.
  var callCount: Int {
    description.split(separator: "\n").count { $0.contains(/^  (before|caller \d|after) .*\[/) }
  }
}

@Suite struct SubjectTests {
  /// Set `SUBJECT_SEEDS` for the figures in the manual.
  static let seedCount = ProcessInfo.processInfo.environment["SUBJECT_SEEDS"].flatMap(Int.init)

  @Test(.enabled(if: isPlainDebugBuild), .ownProcess, arguments: Subject.all)
  func itsBugIsFoundShrunkAndReplayed(_ subject: Subject)
    async throws
  {
    var figures: [(runs: Int, calls: Int)] = []
    for seed in 1_000..<1_000 + (Self.seedCount ?? 1) {
      let outcome = await subject.explore(Explorer(seed: seed), true)
      let failure = try #require(outcome.failure, "seed \(seed): \(outcome)")
      #expect(
        subject.kinds.contains(failure.kind) && (1...6).contains(failure.callCount), "\(failure)")
      let replayed = await subject.explore(Explorer(.replay(failure.token)), true)
      #expect(replayed.runs == 1 && replayed.failure?.callCount == failure.callCount)
      figures.append((outcome.runs, failure.callCount))
    }
    if Self.seedCount != nil {
      print(
        subject.testDescription, "runs", figures.map(\.runs).sorted(), "calls",
        figures.map(\.calls).sorted())
    }
  }

  @Test(.ownProcess, arguments: Subject.all) func itsTwinPasses(_ subject: Subject) async {
    let outcome = await subject.explore(Explorer(runs: Self.seedCount == nil ? 400 : nil), false)
    #expect(outcome.failure == nil, "\(outcome)")
  }
}
