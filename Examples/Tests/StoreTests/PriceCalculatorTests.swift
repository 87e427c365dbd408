import Stillwater
import Store
import Testing

/// A callback, checked with no waiting at all.
@Test func theTotalComesOnceAndOnlyWhenTheQueueRuns() {
  let queue = FakeQueue()
  let completion = Spy<Int, Void>("completion")

  PriceCalculator(queue: queue).total(of: [199, 300], completion: completion.callAsFunction)
  completion.expectNotCalled()

  queue.runAll()
  #expect(completion.calls == [499])
}

/// The same callback, from a real queue in real time.
@Test func theTotalComesFromARealQueue() async throws {
  let total = try await waitForCallback(timeout: .seconds(60)) { done in
    PriceCalculator().total(of: [199, 300], completion: done)
  }
  #expect(total == 499)
}
