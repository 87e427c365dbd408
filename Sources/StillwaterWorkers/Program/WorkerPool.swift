import Foundation
import StillwaterCore
import StillwaterRuntime

/// The workers of a test program, which are started when they are needed, and reused.
package final class WorkerPool: @unchecked Sendable {
  package static let shared: WorkerPool = WorkerPool()
  private static let variable: String = "STILLWATER_JOBS"

  /// What is wrong with `STILLWATER_JOBS`, if anything.
  package let mistake: String?
  /// All that is in this folder runs here. A serial queue gets a thread even if tests block the shared pool.
  let queue: DispatchQueue = DispatchQueue(label: "Stillwater.WorkerPool")
  /// Each worker that is busy has one.
  let seats: Seats

  /// A test's time limit begins once it has one of these, so that waiting for other tests does not count.
  private let admissions: Seats
  private let onlySeat: Seats = Seats(count: 1)
  private var expectedTests: Set<String> = []
  private var idle: [WorkerProcess] = []
  private var endsWithProgram: Bool = false
  /// Each worker that has been told to finish is in this until it has.
  private let finishing: DispatchGroup = DispatchGroup()
  /// A sanitizer gives its verdict as the status of a process.
  private var worstStatus: Int32 = 0

  private init() {
    let text = Variables.value(of: Self.variable)
    let count = text.map { Int($0) ?? 0 } ?? ProcessInfo.processInfo.activeProcessorCount
    mistake =
      (1...1_024).contains(count)
      ? nil : "\(Self.variable) must be a whole number from 1 to 1024, not `\(text ?? "")`."
    (seats, admissions) = (Seats(count: max(1, count)), Seats(count: max(1, count)))
  }

  /// Call it for each test before the first begins. A worker prepares only the tests that it knows of.
  package func expect(test: String) {
    queue.async { self.expectedTests.insert(test) }
  }

  /// Performs a test, with all its cases, once it is that test's turn. Those that run in the test program itself
  /// with fresh statics must be `alone`.
  package func admitting(alone: Bool, _ test: () async throws -> Void) async rethrows {
    await withUnsafeContinuation { turn in
      queue.async { (alone ? self.onlySeat : self.admissions).take(as: .test) { turn.resume() } }
    }
    defer { queue.async { (alone ? self.onlySeat : self.admissions).leave() } }
    try await test()
  }

  /// Asks a program which tests it has. Returns `nil` if it fails, with its output in the file `log`.
  package func listTests(of program: TestProgram, log: String) async -> [TestEntry]? {
    await withUnsafeContinuation { done in
      queue.async { [queue] in
        guard
          let worker = try? WorkerProcess(
            of: program, for: .rollCall, tests: [], log: log, on: queue)
        else { return done.resume(returning: nil) }
        // A test is listed when it is found, and again if no condition has turned it off.
        var entries: [[String]: TestEntry] = [:]
        worker.listener = { event in
          if case .reply(.listed(let entry)) = event {
            entries[[entry.name] + entry.selection] = entry
          }
          guard case .died(let status) = event else { return }
          let sorted = entries.sorted { $0.key.lexicographicallyPrecedes($1.key) }.map(\.value)
          done.resume(returning: status == 0 ? sorted : nil)
        }
      }
    }
  }

  /// Has the idle workers tear their suites down and end, and waits for that until `deadline`.
  package func finish(by deadline: DispatchTime) {
    queue.sync {
      for worker in exchange(&idle, with: []) { giveBack(worker, isWornOut: true) }
    }
    _ = finishing.wait(timeout: deadline)
  }

  // MARK: - On the queue

  func takeWorker(for test: String, of program: TestProgram) throws -> WorkerProcess {
    idle.removeAll(where: \.hasDied)
    let index = idle.lastIndex {
      $0.program == program && (program.framework == .xctest || $0.tests.contains(test))
    }
    if let index { return idle.remove(at: index) }
    return try startWorker(
      of: program, tests: expectedTests.union([test]), isSilent: program.purpose != .tests)
  }

  /// Replays a token in a new process, whose output is not shown.
  func confirm(
    _ token: String, of key: CaseKey, in program: TestProgram, orders: Orders?,
    then rule: @escaping (Ruling) -> Void
  ) {
    guard let worker = try? startWorker(of: program, tests: [key.test], isSilent: true) else {
      return rule(.report)
    }
    worker.listener = { [self] event in
      switch event {
      case .reply(.ended(let ending, _)):
        giveBack(worker, isWornOut: true)
        rule(ending == .done ? .didNotRepeat : .report)
      case .died: rule(.report)
      case .reply: break
      }
    }
    worker.send(.begin(key, confirming: token, orders: orders))
  }

  private func startWorker(of program: TestProgram, tests: Set<String>, isSilent: Bool) throws
    -> WorkerProcess
  {
    if !exchange(&endsWithProgram, with: true) { atexit { WorkerPool.shared.finishAll() } }
    return try WorkerProcess(
      of: program, for: program.purpose, tests: tests, log: isSilent ? "/dev/null" : nil, on: queue)
  }

  func giveBack(_ worker: WorkerProcess, isWornOut: Bool) {
    (worker.listener, worker.isUsed) = (nil, true)
    guard isWornOut else { return idle.append(worker) }
    guard !worker.hasDied else { return }
    finishing.enter()
    worker.listener = { [self] event in
      guard case .died(let status) = event else { return }
      if status < 128 { worstStatus = max(worstStatus, status) }
      finishing.leave()
    }
    worker.send(.finish)
  }

  /// A worker writes its code coverage as it ends, which must be before whoever started the tests reads that.
  private func finishAll() {
    finish(by: .distantFuture)
    let status = queue.sync { worstStatus }
    guard status != 0 else { return }
    fflush(nil)
    writeToStandardError(
      "error: Stillwater: a worker exited with status \(status) after its tests.\n")
    _exit(status)
  }
}
