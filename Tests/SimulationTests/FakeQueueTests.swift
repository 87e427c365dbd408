import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct FakeQueueTests {
  private let queue = FakeQueue()
  private let log = Log<String>()

  @Test func holdsWorkUntilItIsRun() {
    #expect(!queue.runNext())
    queue.dispatch { log.add("a") }
    queue.dispatch { log.add("b") }
    #expect(queue.pendingCount == 2)
    #expect(queue.runNext())
    #expect(log.text == "a")
  }

  @Test func ordersByDeadlineAndThenByArrival() {
    queue.dispatch(after: .seconds(2)) { log.add("d") }
    queue.dispatch(after: .seconds(1)) {
      log.add("b")
      queue.dispatch(after: .seconds(1)) { log.add("e") }
    }
    queue.dispatch(after: .seconds(1)) { log.add("c") }
    queue.dispatch(after: .seconds(-1)) { log.add("a") }
    queue.dispatch(after: .seconds(Int64.max)) { log.add("f") }
    queue.advance(by: .seconds(2))
    #expect(log.text == "abcde")
    queue.runAll()
    #expect(log.text == "abcdef")
  }

  @Test func workThatRequeuesItselfFailsInsteadOfHanging() {
    @Sendable func again() { queue.dispatch(again) }
    again()
    withKnownIssue {
      queue.runAll()
    } matching: {
      "\($0)".contains("dispatches itself") && $0.sourceLocation?.line == #line - 2
    }
  }

  @Test func aNegativeAdvanceFails() {
    withKnownIssue { queue.advance(by: .seconds(-1)) }
  }

  @Test func takesWorkFromManyThreads() {
    DispatchQueue.concurrentPerform(iterations: 200) { _ in
      queue.dispatch { log.add("a") }
      queue.runNext()
    }
    #expect(log.entries.count == 200)
  }

  @Test(arguments: [FakeQueue(), AsyncQueue.global] as [any DelayedDispatching])
  func cancellingReleasesTheClosure(_ queue: any DelayedDispatching) {
    final class Token: Sendable {}
    weak var weakToken: Token?
    let work: ScheduledWork
    do {
      let token = Token()
      weakToken = token
      work = queue.dispatch(after: .seconds(3_600)) { _ = token }
    }
    #expect(weakToken != nil)
    work.cancel()
    #expect(weakToken == nil)
  }

  @Test func immediateAndSyncQueuesRunInTheCall() {
    let serial = SyncQueue(queue: DispatchQueue(label: "q"))
    ImmediateQueue().dispatch { log.add("a") }
    SyncQueue.background.dispatch { log.add("b") }
    serial.dispatch { serial.dispatch { log.add("c") } }
    #expect(log.text == "abc")
  }

  @Test func theSharedSyncQueuesRunOnTheirOwnQueues() async {
    SyncQueue.global.dispatch { log.add("a") }
    await MainActor.run {
      SyncQueue.main.dispatch { MainActor.assumeIsolated { log.add("b") } }
    }
    #expect(log.text == "ab")
  }

  @Test func endlessWorkIsTheRunsAssertion() async {
    @Sendable func requeue(on queue: FakeQueue) { queue.dispatch { requeue(on: queue) } }
    let failure = await failure(limits: .init(watchdog: generous)) { _ in
      let queue = FakeQueue()
      requeue(on: queue)
      queue.runAll()
    }
    #expect(failure?.kind == .assertion)
  }

  @Test func anAsyncQueueRunsDelayedWork() async {
    let start = ContinuousClock.now
    await withCheckedContinuation { continuation in
      AsyncQueue.main.dispatch(after: .milliseconds(2)) { continuation.resume() }
    }
    #expect(ContinuousClock.now - start >= .milliseconds(2))
  }
}
