import Stillwater
import TestSupport
import Testing

/// Each line that must fail ends in a comment with the text that its failure must have.
@Suite struct DoublesOverFulfilled {
  @Test func onAThread() {
    let loaded = AsyncExpectation("thread", count: 1)
    onAnotherThread {
      loaded.fulfill()
      loaded.fulfill()  // fails: onAThread() recorded an issue
      loaded.fulfill()  // fails: onAThread() recorded an issue
    }
  }

  @Test func inADetachedTask() async {
    let loaded = AsyncExpectation("detached")
    loaded.fulfill()
    await Task.detached { loaded.fulfill() }.value  // fails: inADetachedTask() recorded an issue
  }

  @Test func checkedOnAThread() {
    let spy = Spy<Int, Void>()
    onAnotherThread { spy.expectCalled() }  // fails: checkedOnAThread() recorded an issue
  }

  @Test func madeInAChildTaskThatHasEnded() async {
    let made = await withTaskGroup { group in
      group.addTask { AsyncExpectation("child") }
      return await group.next()
    }
    made?.fulfill()
    made?.fulfill()  // fails: madeInAChildTaskThatHasEnded() recorded an issue
    onAnotherThread { made?.fulfill() }  // fails: madeInAChildTaskThatHasEnded() recorded an issue
  }

  @Test func madeInADetachedTask() async {
    let made = await Task.detached { AsyncExpectation("stray") }.value
    made.fulfill()
    made.fulfill()  // fails: madeInADetachedTask() recorded an issue
  }
}

/// The end of a test with a time limit cannot be seen, so its late failure goes to it, not the next.
@Suite(.serialized) struct DoublesOverFulfilledLate {
  static let expectations = Log<AsyncExpectation>()

  @Test(.timeLimit(.minutes(10))) func owner() {
    Self.expectations.add(AsyncExpectation("limited"))
  }

  @Test func bystander() {
    Self.expectations.entries.first?.fulfill()
    Self.expectations.entries.first?.fulfill()  // fails: owner() recorded an issue
  }
}

/// Both tests must pass: the second uses the first's expectation, after the first has ended.
@Suite(.serialized) struct DoublesLeftBehind {
  static let expectations = Log<AsyncExpectation>()
  static let tasks = Log<Task<Void, Never>>()
  static let gate = AsyncStream<Void>.makeStream()

  @Test func leavesExpectations() async {
    let late = AsyncExpectation("left behind")
    late.fulfill()
    Self.expectations.add(late)
    Self.tasks.add(
      Task {
        for await _ in Self.gate.stream {}
        late.fulfill()
      })
    await simulate { _ in
      let simulated = AsyncExpectation("left behind by a run")
      simulated.fulfill()
      await simulated.wait(timeout: .zero)
      Self.expectations.add(simulated)
    }
  }

  @Test func isABystander() async {
    for late in Self.expectations.entries {
      late.fulfill()
      onAnotherThread { late.fulfill() }
      await simulate { _ in late.fulfill() }
    }
    Self.gate.continuation.finish()
    await Self.tasks.entries.first?.value
  }
}
