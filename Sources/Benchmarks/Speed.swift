import Foundation
import Stillwater
import Synchronization
import XCTest

/// What simulating costs, beside the real thing.
func measureSpeed(_ size: Size) async {
  await simulate { _ in }
  await measureSteps(size)
  await measureRuns(size)
  if Timeline.controlsDispatch { await measurePoints(size) }
  await measureDoubles(size)
}

private func measureSteps(_ size: Size) async {
  let count: Int = size(50_000)
  let realYield: () async -> Double = { await seconds(each: count) { await yield(times: count) } }

  await Row(work: "A simulated `Task.yield`", baseline: "a real one", target: 1.5).compare(
    size, { await secondsSimulating(each: count) { await yield(times: count) } }, against: realYield
  )

  if Timeline.controlsDispatch {
    await Row(work: "A virtual `Task.sleep`", baseline: "a real yield", target: 1.5).compare(
      size, { await secondsSimulating(each: count) { try await sleep(times: count) } },
      against: realYield)

    await Row(
      work: "A simulated `DispatchQueue.async`", baseline: "a real one, serial queue", target: 3
    ).compare(
      size, { await secondsSimulating(each: count) { await dispatch(times: count) } },
      against: { await seconds(each: count) { await dispatch(times: count) } })

    await Row(work: "A switch between two blocked steps", baseline: "a real yield", target: 3)
      .compare(
        size, { await secondsSimulating(each: count) { pingPong(switches: count) } },
        against: realYield)
  }
}

private func measureRuns(_ size: Size) async {
  let count: Int = size(2_000)
  await Row(
    work: "One explored run of the lost update", baseline: "that body, for real", target: 3
  ).compare(
    size,
    {
      await seconds(each: count) { await explore(runs: count) { _ in await loseAnUpdate() } }
    },
    against: {
      await seconds(each: count) {
        for _ in 0..<count { await loseAnUpdate() }
      }
    })

  await Row(
    work: "The same, `switching: .atSuspensions`", baseline: "that body, for real", target: 2
  ).compare(
    size,
    {
      await seconds(each: count) {
        await explore(runs: count, switching: .atSuspensions) { _ in await loseAnUpdate() }
      }
    },
    against: {
      await seconds(each: count) {
        for _ in 0..<count { await loseAnUpdate() }
      }
    })

  await Row(work: "An empty `simulate`", baseline: "an XCTest `fulfillment(of:)`", target: 0.5)
    .compare(
      size,
      {
        await seconds(each: count) {
          for _ in 0..<count { await simulate { _ in } }
        }
      },
      against: {
        await seconds(each: count / 2) {
          for _ in 0..<count / 2 { await waitWithXCTest(isFulfilled: true) }
        }
      })
}

/// The default search of a body that does nothing else, beside a task that is ready throughout.
private func measurePoints(_ size: Size) async {
  let (runs, count) = (size(100), size(10_000))
  let rows: [(String, Double, @Sendable (Int) -> Void)] = [
    ("An explored use of a private variable", 2, useVariable),
    ("An explored `NSLock` section, uncontended", 3, useLock),
    ("An explored `Mutex` section, uncontended", 3, useMutex),
  ]
  for (name, target, work) in rows {
    await Row(work: name, baseline: "the real code", target: target).compare(
      size,
      {
        await seconds(each: runs * count) {
          await explore(runs: runs) { _ in
            Task {}
            work(count)
          }
        }
      }, against: { await seconds(each: runs * count) { work(runs * count) } })
  }
}

private func measureDoubles(_ size: Size) async {
  let waits: Int = size(1_200)
  await Row(
    work: "A wait that times out, with its report", baseline: "XCTest's, at 0.1 s", target: 0.01
  )
  .compare(
    size, { await seconds(each: waits) { await timeOut(times: waits) } },
    against: { await seconds(each: 1) { await waitWithXCTest(isFulfilled: false) } })

  let calls: Int = size(200_000)
  await Row(work: "A `Spy` call", baseline: "an append under a `Mutex`", target: 3).compare(
    size, { await seconds(each: calls) { callSpy(times: calls) } },
    against: { await seconds(each: calls) { appendUnderMutex(times: calls) } })
}

private func secondsSimulating(each count: Int, _ body: @escaping () async throws -> Void) async
  -> Double
{
  await seconds(each: count) { await simulate { _ in try await body() } }
}

// The loops are `while` loops, because a debug build spends longer on a range than on some of these.

private func yield(times: Int) async {
  var left: Int = times
  while left > 0 {
    await Task.yield()
    left -= 1
  }
}

func sleep(times: Int) async throws {
  let pause: Duration = .milliseconds(10)
  var left: Int = times
  while left > 0 {
    try await Task.sleep(for: pause)
    left -= 1
  }
}

func dispatch(times: Int) async {
  let queue: DispatchQueue = DispatchQueue(label: "benchmark")
  await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
    var left: Int = times
    while left > 1 {
      queue.async {}
      left -= 1
    }
    queue.async { continuation.resume() }
  }
}

func pingPong(switches: Int) {
  let (ping, pong) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
  DispatchQueue.global().async {
    for _ in 0..<switches / 2 {
      ping.wait()
      pong.signal()
    }
  }
  for _ in 0..<switches / 2 {
    ping.signal()
    pong.wait()
  }
}

func callSpy(times: Int) {
  let spy: Spy<Int, Void> = Spy()
  var left: Int = times
  while left > 0 {
    spy(left)
    left -= 1
  }
}

private func appendUnderMutex(times: Int) {
  let calls: Mutex<[Int]> = Mutex([])
  var left: Int = times
  while left > 0 {
    calls.withLock { (calls: inout [Int]) in calls.append(left) }
    left -= 1
  }
}

private actor Counter {
  private(set) var value: Int = 0

  func set(_ value: Int) {
    self.value = value
  }
}

/// Checks nothing, so that a search of it goes on to its last run.
func loseAnUpdate() async {
  let counter: Counter = Counter()
  let increment: @Sendable () async -> Void = { await counter.set(await counter.value + 1) }
  let first: Task<Void, Never> = Task(operation: increment)
  let second: Task<Void, Never> = Task(operation: increment)
  await first.value
  await second.value
}

private func timeOut(times: Int) async {
  for _ in 0..<times {
    let outcome: Explorer.Outcome = await Explorer(.fifo).run { _ in
      await AsyncExpectation("never").wait(timeout: .milliseconds(100))
    }
    precondition(outcome.failure?.description.contains("never") == true)
  }
}

private func waitWithXCTest(isFulfilled: Bool) async {
  let expectation: XCTestExpectation = XCTestExpectation()
  if isFulfilled { DispatchQueue.global().async { expectation.fulfill() } }
  _ = await XCTWaiter.fulfillment(of: [expectation], timeout: isFulfilled ? 60 : 0.1)
}
