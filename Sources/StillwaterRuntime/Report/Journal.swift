import Synchronization

/// What a run has to tell: its findings, and the trace that leads up to the first. Thread-safe.
@available(Stillwater 1, *)
package struct Journal: ~Copyable, Sendable {
  private struct State {
    var findings: [Finding] = []
    var rows: [TraceRow] = []
    var droppedRowCount: Int = 0
  }

  /// A run that spins would otherwise keep millions of rows.
  private let rowLimit: Int
  private let state: Mutex<State> = Mutex(State())
  private let closed: Atomic<Bool> = Atomic(false)
  private let sealed: Atomic<Bool> = Atomic(false)
  private let hasFindings: Atomic<Bool> = Atomic(false)
  private let muted: Atomic<Bool> = Atomic(false)
  private let mutedFinding: Atomic<Bool> = Atomic(false)
  private let skipped: Atomic<Bool> = Atomic(false)
  private let bodyFailed: Atomic<Bool> = Atomic(false)

  init(rowLimit: Int) {
    self.rowLimit = rowLimit
  }

  var isClosed: Bool { closed.load(ordering: .acquiring) }
  /// Whether the verdict is in. What fails from then on is dropped in silence.
  var isSealed: Bool { sealed.load(ordering: .acquiring) }
  package var isClean: Bool { !hasFindings.load(ordering: .acquiring) }

  /// While this is set, findings are dropped. See `NarrowPool`.
  var isMuted: Bool {
    get { muted.load(ordering: .relaxed) }
    nonmutating set { muted.store(newValue, ordering: .relaxed) }
  }
  var hasMutedFinding: Bool { mutedFinding.load(ordering: .relaxed) }

  /// Whether the body ended by throwing.
  var hasBodyFailed: Bool { bodyFailed.load(ordering: .relaxed) }

  package var findings: [Finding] { state.withLock { $0.findings } }

  var trace: (rows: [TraceRow], droppedCount: Int) {
    state.withLock { ($0.rows, $0.droppedRowCount) }
  }

  /// Whether the body has skipped its test, which ends the search.
  package var isSkipped: Bool { skipped.load(ordering: .relaxed) }

  package func noteSkipped() {
    skipped.store(true, ordering: .relaxed)
  }

  package func noteBodyFailed() {
    bodyFailed.store(true, ordering: .relaxed)
  }

  /// Returns false if the run has ended, so that nobody will read the finding.
  @discardableResult
  package func record(_ finding: Finding) -> Bool {
    state.withLock { state in
      guard !isClosed else { return false }
      if isMuted { mutedFinding.store(true, ordering: .relaxed) }
      guard !isSealed && !isMuted else { return true }
      state.findings.append(finding)
      hasFindings.store(true, ordering: .releasing)
      return true
    }
  }

  /// A trap takes the place of the failed checks that led up to it, and tells of them.
  func record(trap: Finding) {
    changeFindings { findings in
      let areCauses = findings.allSatisfy { $0.kind == .assertion || $0.kind == .threw }
      findings = areCauses ? [trap.following(findings)] : findings + [trap]
    }
  }

  /// Records the finding that explains all the others, as the first.
  func recordCause(_ finding: Finding) {
    changeFindings { $0 = [finding] + $0.filter { $0.kind != .deadlock } }
  }

  /// Adds to the first finding, if there is one, what may have led to it.
  func explainFirstFinding(with advice: [String]) {
    guard !isClean, !advice.isEmpty else { return }
    changeFindings { $0[0].advice.insert(contentsOf: advice, at: 0) }
  }

  /// Returns the row's serial number, unless the trace has ended.
  @discardableResult
  func add(_ row: TraceRow) -> Int? {
    guard isClean && !isSealed else { return nil }
    return state.withLock { state in
      if state.rows.count == rowLimit {
        let middle = rowLimit / 2..<rowLimit * 3 / 4
        let forced = Array(state.rows[middle].filter(\.isForced).prefix(rowLimit / 8))
        state.rows.replaceSubrange(middle, with: forced)
        state.droppedRowCount += middle.count - forced.count
      }
      var row = row
      row.serial = state.rows.count + state.droppedRowCount
      state.rows.append(row)
      return row.serial
    }
  }

  /// Adds to a row what has become known since.
  func amend(_ serial: Int, _ change: (inout TraceRow) -> Void) {
    guard isClean && !isSealed else { return }
    state.withLock { state in
      guard let index = state.rows.lastIndex(where: { $0.serial <= serial }) else { return }
      if state.rows[index].serial == serial { change(&state.rows[index]) }
    }
  }

  /// Changes the findings, even after the run has ended.
  func revise(_ change: (inout [Finding]) -> Void) {
    state.withLock { state in
      change(&state.findings)
      hasFindings.store(!state.findings.isEmpty, ordering: .releasing)
    }
  }

  func seal() {
    state.withLock { _ in sealed.store(true, ordering: .releasing) }
  }

  func close() {
    state.withLock { _ in closed.store(true, ordering: .releasing) }
  }

  private func changeFindings(_ change: (inout [Finding]) -> Void) {
    state.withLock { state in
      guard !isSealed && !isClosed && !isMuted else { return }
      change(&state.findings)
      hasFindings.store(true, ordering: .releasing)
    }
  }
}
