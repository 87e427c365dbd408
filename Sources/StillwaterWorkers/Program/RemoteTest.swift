import Foundation
import StillwaterCore

/// One case of a test that workers perform: finds workers for it, and gives them the legs of its search.
package final class RemoteTest: @unchecked Sendable {
  package struct Result: Sendable {
    package let records: [Record]
    package let ending: Ending
    /// Only a test that has orders has one, and not if its process has died.
    package let summary: SearchSummary?
  }

  /// A worker's part in the test.
  private final class Part {
    let worker: WorkerProcess
    /// The first run of the leg that it has, or `Int.max` if it has none.
    var firstRun: Int
    /// Whether the worker has got as far as this test.
    var hasBegun: Bool = false
    /// Whether its leg has failed or skipped, so that it will ask for no other.
    var hasDecided: Bool = false
    var hasReportedCrash: Bool = false
    /// Whether an earlier leg has decided, so that nothing which it says counts.
    var isDropped: Bool = false

    init(_ worker: WorkerProcess, firstRun: Int) {
      (self.worker, self.firstRun) = (worker, firstRun)
    }
  }

  private let pool: WorkerPool = .shared
  private let key: CaseKey
  private let program: TestProgram
  private let orders: Orders?
  private var summary: SearchSummary?
  private let rank: Seats.Rank
  private var findings: Findings = Findings()
  private var ending: Ending = .done
  private var completion: (() -> Void)?
  private var parts: [Part] = []
  private var legs: LegDealer?
  /// Whether the test has been cancelled, or cannot go on in a worker.
  private var isStopped: Bool = false
  private var isShared: Bool = false
  private var isWaitingForHelper: Bool = false

  /// A test that `canWait` lets others have a worker first.
  package init(
    _ key: CaseKey, of program: TestProgram, orders: Orders? = nil, canWait: Bool = false
  ) {
    (self.key, self.program, self.orders) = (key, program, orders)
    rank = canWait ? .patientTest : .test
  }

  package func perform() async -> Result {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { done in start { done.resume(returning: self.result) } }
    } onCancel: {
      pool.queue.async { self.stop() }
    }
  }

  package func performBlocking() -> Result {
    let hasEnded = DispatchSemaphore(value: 0)
    start { hasEnded.signal() }
    hasEnded.wait()
    return pool.queue.sync { result }
  }

  private var result: Result {
    Result(records: ending == .done ? findings.records : [], ending: ending, summary: summary)
  }

  private func start(_ completion: @escaping @Sendable () -> Void) {
    // The worker writes to the same output.
    fflush(nil)
    pool.queue.async { [self] in
      self.completion = completion
      pool.seats.take(as: rank) { [self] in
        if isStopped { leaveSeat() } else { addPart() }
      }
    }
  }

  // MARK: - Parts

  private var hasLegToGive: Bool {
    !isStopped && legs?.nextRun.map { $0 < findings.decisiveRun ?? .max } == true
  }

  private var hasWorkingPart: Bool { parts.contains { !$0.hasDecided && !$0.isDropped } }

  /// Call it with a seat.
  private func addPart() {
    do {
      let part = Part(
        try pool.takeWorker(for: key.test, of: program), firstRun: legs == nil ? 0 : .max)
      parts.append(part)
      part.worker.listener = { [self] event in
        handle(event, of: part)
        settleIfDue()
      }
      part.worker.send(.begin(key, confirming: nil, orders: orders))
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
    case .reply(.began):
      part.hasBegun = true
    case .reply(.record(let record)) where record.isSkip:
      decide(by: part) { [self] in add(record) }
    case .reply(.record(let record)):
      if !part.isDropped { add(record) }
    case .reply(.listed): break
    case .reply(.summary(let new)):
      let isWeightier =
        new.failure != nil || (summary?.failure == nil && new.runs >= summary?.runs ?? 0)
      if isWeightier && !part.isDropped { summary = new }
    case .reply(.wantsLeg(let request, let isWornOut)):
      legs = legs ?? LegDealer(for: request)
      legs?.note(request)
      part.worker.send(.leg(nextLeg(for: part, isWornOut: isWornOut) ?? .leave))
      askForHelper()
    case .reply(.offersToShare):
      isShared = true
      askForHelper()
    case .reply(.failed(let token)):
      decide(by: part) { [self] in
        guard let token, !isStopped else { return part.worker.send(.ruling(.report)) }
        pool.confirm(token, of: key, in: program, orders: orders) { part.worker.send(.ruling($0)) }
      }
    case .reply(.crashed(let record)):
      part.hasReportedCrash = true
      decide(by: part) { [self] in add(record) }
    case .reply(.ended(let ending, let isWornOut)):
      end(part, with: ending, isWornOut: isWornOut)
    case .died where !part.hasBegun && part.worker.isUsed:
      end(part, with: .cannotRun("its worker ended"), isWornOut: true)
    case .died(let status):
      if !part.hasReportedCrash { decide(by: part) { [self] in add(Record(death: status)) } }
      end(part, with: .done, isWornOut: true)
    }
  }

  private func nextLeg(for part: Part, isWornOut: Bool) -> LegDealer.Answer? {
    part.firstRun = .max
    guard hasLegToGive else {
      let haveAllPassed =
        !isStopped && findings.decisiveRun == nil && parts.allSatisfy { $0.firstRun == .max }
      return haveAllPassed ? legs?.conclude() : nil
    }
    let mustMakeWay = parts.count > 1 && pool.seats.hasWaitingTest
    guard !isWornOut, !mustMakeWay, !part.isDropped else { return nil }
    let answer = legs?.deal(showingProgress: part === parts.first)
    if case .leg(let runs, _, _) = answer { part.firstRun = runs.lowerBound }
    return answer
  }

  private func end(_ part: Part, with ending: Ending, isWornOut: Bool) {
    parts.removeAll { $0 === part }
    for attachment in part.worker.takeAttachments() where !part.isDropped { add(attachment) }
    let wasUsed = part.worker.isUsed
    pool.giveBack(part.worker, isWornOut: isWornOut)
    // What an earlier test has done to a worker is no reason to give up.
    if case .cannotRun = ending, wasUsed, legs == nil ? !isStopped : hasLegToGive {
      return addPart()
    }
    if ending != .done && !part.isDropped { giveUp(ending) }
    if hasLegToGive && !hasWorkingPart { return addPart() }
    leaveSeat()
    askForHelper()
  }

  private func leaveSeat() {
    settleIfDue()
    if parts.isEmpty { completion.take()?() }
    pool.seats.leave()
  }

  private func stop() {
    isStopped = true
    for part in parts { part.worker.send(.cancel) }
  }

  /// A helper that cannot join a search is merely not there, and a failure that has been found stands.
  private func giveUp(_ ending: Ending) {
    isShared = false
    guard ending == .wantsRealRun || legs == nil || (hasLegToGive && !hasWorkingPart) else {
      return
    }
    if findings.decisiveRun == nil || ending == .wantsRealRun { self.ending = ending }
    stop()
  }

  // MARK: - The verdict

  private func add(_ record: Record) { findings.add(record, isOfLeg: legs != nil) }

  private func decide(by part: Part, settle: @escaping () -> Void) {
    part.hasDecided = true
    let isEarliest = !part.isDropped && findings.decide(at: part.firstRun, settle: settle)
    let later = isEarliest ? parts.filter { $0.firstRun > part.firstRun } : [part]
    for loser in later where !exchange(&loser.isDropped, with: true) {
      loser.worker.send(.ruling(.drop))
    }
  }

  private func settleIfDue() {
    guard !hasLegToGive else { return }
    findings.takeSettlement(lowestOpenRun: parts.map(\.firstRun).min() ?? .max)?()
  }
}

extension Record {
  fileprivate init(death status: Int32) {
    let cause =
      status > 128
      ? "was ended by signal \(status - 128) (\(String(cString: strsignal(status - 128))))"
      : "exited with status \(status)"
    self.init(comments: [
      "The process of this test \(cause). Under a debugger, the test runs in place."
    ])
  }
}
