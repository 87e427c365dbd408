import Foundation
import StillwaterCore
import StillwaterSearch

/// One case of a test that workers perform: gives them the legs of its search, and keeps what they record.
///
/// The failure that counts is that of the earliest leg, so a failure waits until each leg before it has passed.
package final class RemoteTest: @unchecked Sendable {
  package struct Result: Sendable {
    package var records: [Record] = []
    package var ending: Ending = .done
  }

  /// A worker's part in the test.
  private final class Part {
    let worker: WorkerProcess
    /// The first run of the leg that it has.
    var firstRun: Int = 0
    /// Set once that leg has failed, to what is done if it turns out to be the earliest.
    var settle: (() -> Void)?
    var isDropped: Bool = false

    init(_ worker: WorkerProcess) {
      self.worker = worker
    }
  }

  private let pool: WorkerPool = .shared
  private let key: CaseKey
  private let framework: Framework
  private var result: Result = Result()
  private var completion: ((Result) -> Void)?
  private var parts: [Part] = []
  private var legs: Legs?
  /// The part with the earliest failure so far.
  private var failed: Part?
  /// Whether the test has been cancelled or skipped, or cannot go on in a worker.
  private var isStopped: Bool = false
  private var isShared: Bool = false
  private var isWaitingForHelper: Bool = false

  package init(_ key: CaseKey, of framework: Framework) {
    (self.key, self.framework) = (key, framework)
  }

  package func perform() async -> Result {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { done in start { done.resume(returning: $0) } }
    } onCancel: {
      pool.queue.async { self.stop() }
    }
  }

  package func performBlocking() -> Result {
    let hasEnded = DispatchSemaphore(value: 0)
    start { _ in hasEnded.signal() }
    hasEnded.wait()
    return pool.queue.sync { result }
  }

  private func start(_ completion: @escaping @Sendable (Result) -> Void) {
    // The worker writes to the same output.
    fflush(nil)
    pool.queue.async { [self] in
      self.completion = completion
      pool.seats.take(as: key.arguments.isEmpty ? .test : .oneOfManyCases) { [self] in
        if isStopped { leaveSeat() } else { addPart() }
      }
    }
  }

  // MARK: - Parts

  private var hasLegToGive: Bool {
    !isStopped && legs?.next.map { $0.lowerBound < failed?.firstRun ?? .max } == true
  }

  /// Call it with a seat.
  private func addPart() {
    do {
      let part = Part(try pool.takeWorker(for: key.test, of: framework))
      // Until it asks for a leg, it may be about to get the earliest.
      part.firstRun = legs?.next?.lowerBound ?? 0
      parts.append(part)
      part.worker.listener = { [self] in handle($0, of: part) }
      part.worker.send(.begin(key, confirming: nil))
    } catch {
      giveUp(.cannotRun("no worker could be started: \(error.localizedDescription)"))
      leaveSeat()
    }
  }

  private func askForHelper() {
    guard isShared, hasLegToGive, !isWaitingForHelper else { return }
    isWaitingForHelper = true
    pool.seats.take(as: .helper) { [self] in
      isWaitingForHelper = false
      if hasLegToGive { addPart() } else { pool.seats.leave() }
    }
  }

  private func handle(_ event: WorkerProcess.Event, of part: Part) {
    switch event {
    case .reply(.record(let record)):
      if !part.isDropped { add(record) }
    case .reply(.wantsLeg(let runCount, let rest, let isWornOut)):
      legs = legs ?? Legs(runCount: runCount)
      if let rest { legs?.giveBack(rest) }
      let mustMakeWay = parts.count > 1 && pool.seats.hasWaitingTest
      let leg = hasLegToGive && !isWornOut && !mustMakeWay && !part.isDropped ? legs?.take() : nil
      part.firstRun = leg?.lowerBound ?? .max
      part.worker.send(.leg(leg))
      askForHelper()
    case .reply(.offersToShare):
      isShared = true
      askForHelper()
    case .reply(.failed(let token)):
      fail(part) { [self] in
        guard let token, !isStopped else { return part.worker.send(.ruling(.report)) }
        confirm(token) { part.worker.send(.ruling($0)) }
      }
    case .reply(.crashed(let record)):
      fail(part) { [self] in add(record) }
    case .reply(.ended(let ending, let isWornOut)):
      end(part, with: ending, isWornOut: isWornOut)
    case .died(let status):
      if part.settle == nil { fail(part) { [self] in add(Self.record(ofDeath: status)) } }
      end(part, with: .done, isWornOut: true)
    }
    settleIfDue()
  }

  private func end(_ part: Part, with ending: Ending, isWornOut: Bool) {
    parts.removeAll { $0 === part }
    let attachments = part.worker.takeAttachments()
    if !part.isDropped { result.records += attachments }
    let wasUsed = part.worker.isUsed
    pool.giveBack(part.worker, isWornOut: isWornOut)
    // What an earlier test has done to a worker is no reason to give up.
    if case .cannotRun = ending, wasUsed, !isStopped { return addPart() }
    if ending != .done { giveUp(ending) }
    if hasLegToGive && parts.allSatisfy({ $0.settle != nil }) { return addPart() }
    settleIfDue()
    leaveSeat()
    askForHelper()
  }

  private func leaveSeat() {
    if parts.isEmpty { completion.take()?(result) }
    pool.seats.leave()
  }

  private func stop() {
    isStopped = true
    for part in parts { part.worker.send(.cancel) }
  }

  private func giveUp(_ ending: Ending) {
    // Once legs have been given out, the test has begun, and a helper that cannot join is merely not there.
    guard legs == nil || ending == .wantsRealRun || parts.isEmpty else {
      isShared = false
      return
    }
    result = Result(ending: ending)
    stop()
  }

  // MARK: - Failures

  private func add(_ record: Record) {
    // Each leg passes on the warnings and known issues of its first run.
    let isRepeat =
      legs != nil && record.weight != .failure
      && result.records.contains { $0.location == record.location && $0.weight == record.weight }
    guard !isRepeat, !(record.isSkip && result.records.contains(where: \.isSkip)) else { return }
    result.records.append(record)
    if record.isSkip { stop() }
  }

  private func fail(_ part: Part, settle: @escaping () -> Void) {
    part.settle = settle
    guard !part.isDropped else { return }
    failed = part
    for later in parts where later.firstRun > part.firstRun && later.firstRun != .max {
      later.isDropped = true
      later.worker.send(.ruling(.drop))
    }
  }

  private func settleIfDue() {
    guard let failed, let settle = failed.settle, !hasLegToGive,
      !parts.contains(where: { $0 !== failed && $0.firstRun < failed.firstRun })
    else { return }
    failed.settle = {}
    settle()
  }

  private func confirm(_ token: String, then rule: @escaping (Ruling) -> Void) {
    guard let worker = try? pool.startWorker(for: framework, tests: [key.test], isSilent: true)
    else {
      return rule(.report)
    }
    worker.listener = { [pool] event in
      switch event {
      case .reply(.ended(let ending, _)):
        pool.giveBack(worker, isWornOut: true)
        rule(ending == .done ? .didNotRepeat : .report)
      case .died: rule(.report)
      case .reply: break
      }
    }
    worker.send(.begin(key, confirming: token))
  }

  private static func record(ofDeath status: Int32) -> Record {
    let cause =
      status > 128
      ? "was ended by signal \(status - 128) (\(String(cString: strsignal(status - 128))))"
      : "exited with status \(status)"
    return Record(comments: [
      "The process of this test \(cause). Under a debugger, the test runs in place."
    ])
  }
}
