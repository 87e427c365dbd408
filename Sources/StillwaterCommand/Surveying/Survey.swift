import Foundation
import StillwaterRuntime
import StillwaterWorkers

/// Decides which test is searched when, and for how long.
struct Survey: Sendable {
  /// One search of one case.
  private struct Job: Sendable {
    let test: Int
    let key: CaseKey
    var round: Int = 0
  }

  /// With `--time`, the first search of all the tests may take this part of it.
  private static let firstShare: Double = 0.25

  private let ledger: Ledger
  private let options: Options
  private let scratch: URL
  private let reminder: Reminder

  init(of ledger: Ledger, with options: Options, scratch: URL) {
    (self.ledger, self.options, self.scratch) = (ledger, options, scratch)
    reminder = Reminder { if !ledger.isClosed { Console.note($0) } }
  }

  private var timeLeft: Duration? { options.time.map { $0 - ledger.elapsed } }

  func perform() async {
    let ticker = Task {
      while (try? await Task.sleep(for: .milliseconds(250))) != nil { ledger.showProgress() }
    }
    defer { ticker.cancel() }
    let first = ledger.tests.enumerated().filter(\.element.isOpen).flatMap { index, test in
      test.entry.cases.map { Job(test: index, key: $0) }
    }
    for job in first { WorkerPool.shared.expect(test: job.key.test) }
    await perform(first, taking: options.time.map { $0 * Self.firstShare })
    var round = 1
    while let timeLeft, timeLeft > .zero, case let jobs = furtherJobs(from: &round), !jobs.isEmpty {
      await perform(jobs, taking: timeLeft)
    }
  }

  /// Another search of each case that still sees new orderings, or several of each if there are cores to spare.
  private func furtherJobs(from round: inout Int) -> [Job] {
    let tests = ledger.tests
    let cases = tests.enumerated().filter(\.element.isOpen).flatMap { index, test in
      test.entry.cases.filter(test.fruitfulCases.contains).map { Job(test: index, key: $0) }
    }
    let rounds = round..<round + max(1, options.jobs / max(1, cases.count))
    round = rounds.upperBound
    return rounds.flatMap { round in
      cases.filter { round == rounds.lowerBound || !tests[$0.test].hasRealEffects }
        .map { Job(test: $0.test, key: $0.key, round: round) }
    }
  }

  private func perform(_ jobs: [Job], taking time: Duration?) async {
    let share = time.map { $0 * min(1, Double(options.jobs) / Double(max(1, jobs.count))) }
    let tests = ledger.tests
    let lines = Dictionary(grouping: jobs.indices) {
      tests[jobs[$0].test].entry.serialGroup ?? "\($0)"
    }
    let doubted = await inParallel(lines.values.sorted { $0[0] < $1[0] }) { line in
      var doubted: [Job] = []
      for job in line.map({ jobs[$0] })
      where await !search(job, for: share, isAlone: options.jobs == 1) {
        doubted.append(job)
      }
      return doubted
    }
    for job in doubted.joined() { _ = await search(job, for: share, isAlone: true) }
    await makeRealRuns()
  }

  /// Returns false if the result does not count, since another test may have been using the same files.
  private func search(_ job: Job, for share: Duration?, isAlone: Bool) async -> Bool {
    let test = ledger[job.test]
    guard test.isOpen, !ledger.isClosed, job.round == 0 || isAlone || timeLeft ?? .zero > .zero
    else { return true }
    var orders = Orders()
    (orders.isSingleRun, orders.drift, orders.round) = (options.simulates, options.drift, job.round)
    orders.cap = share.map { max(.milliseconds(1), min($0, timeLeft ?? $0)) }
    orders.replayCommand = options.command(
      for: test.entry.name, adding: ["--replay", Orders.tokenMark])
    let start = ContinuousClock.now
    let result = await reminder.waiting(
      for: "Still searching \(test.entry.name)", given: orders.cap ?? .zero
    ) { await RemoteTest(job.key, of: test.program, orders: orders).perform() }
    let isDoubted =
      !isAlone && result.summary?.failure != nil && result.summary?.hasRealEffects == true
    ledger.update(job.test) { test in
      test.time += .now - start
      if !isDoubted { test.add(result, of: job.key) }
    }
    return !isDoubted
  }

  /// Ordinary tests may share real files and ports, so they take turns. Simulations need not.
  private func makeRealRuns() async {
    let tests = ledger.tests
    let due = tests.indices.filter { tests[$0].needsRealRun }
    let lines = Dictionary(grouping: due) { tests[$0].way == .ownClosures ? $0 : -1 }
    _ = await inParallel(lines.values.sorted { $0[0] < $1[0] }) { line in
      for index in line where !ledger.isClosed {
        let run = await reminder.waiting(for: "Still running \(tests[index].entry.name) for real") {
          await RealRun(of: tests[index], log: scratch.appending(path: "test-\(index).log"))
        }
        ledger.update(index, run.apply)
      }
    }
  }

  private func inParallel<Item: Sendable, Result: Sendable>(
    _ items: [Item], _ work: @escaping @Sendable (Item) async -> Result
  ) async -> [Result] {
    await withTaskGroup(of: Result.self) { group in
      var results: [Result] = []
      for (index, item) in items.enumerated() {
        if index >= options.jobs, let result = await group.next() { results.append(result) }
        group.addTask { await work(item) }
      }
      for await result in group { results.append(result) }
      return results
    }
  }
}
