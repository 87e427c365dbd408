import Foundation
import Stillwater
import StillwaterRuntime
import Testing

/// What worker processes cost and gain. Each sample is this program again, running some of the tests below.
func measureWorkers(_ size: Size) async throws {
  let runs = size(40_000)
  try await Row(
    work: "2,000 empty `.simulated` cases, in workers", baseline: "plain ones", target: 12
  )
  .compare(size) {
    try await timeInWorkers("emptySimulated", count: size(2_000))
  } against: {
    try await timeInWorkers("emptyPlain", count: size(2_000))
  }
  for (work, test, count) in [
    ("40 searches on two workers", "manySearches", max(2, runs / 1_000)),
    ("One search of 40,000 runs on two workers", "oneSearch", runs),
  ] {
    try await Row(work: work, baseline: "on one", target: 1 / 1.7).compare(size) {
      try await timeInWorkers(test, count: count)
    } against: {
      try await timeInWorkers(test, count: count, jobs: 1)
    }
  }
  let work = "10,000 runs with a 1 MB static: peak memory of a worker"
  guard size.wants(work) else { return }
  _ = try await timeInWorkers("largeStatic", count: size(10_000))
  var usage = rusage()
  getrusage(RUSAGE_CHILDREN.rawValue, &usage)
  print("| \(work) | \(formatBytes(Double(usage.ru_maxrss) * 1_024)) | | | | |")
}

/// How long this program takes to run one of its own tests.
func timeInWorkers(_ test: String, count: Int, jobs: Int = 2) async throws -> Double {
  try await seconds(each: 1) {
    let child = try Subprocess(
      running: [Bundle.main.executablePath ?? "", "--quiet", "--filter", test],
      environment: [TestsInWorkers.variable: "\(count)", "STILLWATER_JOBS": "\(jobs)"],
      keepsErrors: true)
    guard child.status == 0 else { throw ToolFailed(output: child.output) }
  }
}

@Suite struct TestsInWorkers {
  private actor Counter {
    var count: Int = 0

    func add() { count += 1 }
  }

  private enum Large {
    static let table: [UInt8] = Array(repeating: 1, count: 1 << 20)
  }

  /// Set in a process that is to run these tests, to how many cases or runs they have.
  static let variable: String = "BENCHMARK_TEST_COUNT"
  static let count: Int = ProcessInfo.processInfo.environment[variable].flatMap(Int.init) ?? 0

  @Test(arguments: 0..<count) func emptyPlain(_: Int) {}
  @Test(.simulated, arguments: 0..<count) func emptySimulated(_: Int) {}
  @Test(.explored, arguments: 0..<count) func manySearches(_: Int) async { await race() }
  @Test(.explored(runs: count)) func oneSearch() async { await race() }
  @Test(.explored(runs: count)) func largeStatic() { #expect(Large.table.last == 1) }

  private func race() async {
    let counter = Counter()
    await withDiscardingTaskGroup { group in
      for _ in 0..<8 { group.addTask { await counter.add() } }
    }
    #expect(await counter.count == 8)
  }
}
