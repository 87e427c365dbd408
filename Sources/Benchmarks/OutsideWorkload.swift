import Foundation

// This file is also compiled alone, into a program that has nothing interposed.

/// Prints the seconds that one `sync`, one `async`, one actor call and one `Date()` take.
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
