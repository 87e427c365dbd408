import Foundation
import Synchronization

// This file is also compiled alone, into a program that has nothing interposed.

/// Prints the seconds that each kind of call takes, in the order of the rows in `measureOutside`.
func printOutsideTimes(count: Int) async {
  let queue: DispatchQueue = DispatchQueue(label: "outside")
  let counter: OutsideCounter = OutsideCounter()
  printTime(count: count) { queue.sync {} }
  // Suspended, so that the time is the call's and not that of waking a thread.
  queue.suspend()
  printTime(count: count) { queue.async {} }
  queue.resume()
  queue.sync {}

  let start: ContinuousClock.Instant = .now
  for _ in 0..<count {
    await counter.increment()
  }
  print((ContinuousClock.now - start) / .seconds(count))
  printTime(count: count) { _ = Date() }
  for work in [useVariable, useLock, useMutex] {
    let start: ContinuousClock.Instant = .now
    work(4 * count)
    print((ContinuousClock.now - start) / .seconds(4 * count))
  }
}

private final class Tally {
  var value: Int = 0
}

@Sendable func useVariable(times: Int) {
  let tally: Tally = Tally()
  var left: Int = times
  while left > 0 {
    tally.value += 1
    left -= 1
  }
}

@Sendable func useLock(times: Int) {
  let lock: NSLock = NSLock()
  var left: Int = times
  while left > 0 {
    lock.lock()
    left -= 1
    lock.unlock()
  }
}

@Sendable func useMutex(times: Int) {
  let left: Mutex<Int> = Mutex(times)
  while left.withLock({ left in
    left -= 1
    return left > 0
  }) {}
}

private func printTime(count: Int, _ work: () -> Void) {
  let start: ContinuousClock.Instant = .now
  var left: Int = count
  while left > 0 {
    work()
    left -= 1
  }
  print((ContinuousClock.now - start) / .seconds(count))
}

private actor OutsideCounter {
  private var value: Int = 0

  func increment() {
    value += 1
  }
}

#if BASELINE
  @main enum Baseline {
    nonisolated static func main() async {
      await printOutsideTimes(count: CommandLine.arguments.last.flatMap(Int.init) ?? 1)
    }
  }
#endif
