/// A row of a trace that its author may complete later. It is safe on any thread.
@available(Stillwater 1, *)
package struct TraceNote: Sendable {
  let serial: Int?
  let owner: TimelineLink

  package func rewrite(_ text: String) {
    amend { $0.event = .note(text) }
  }

  package func markForced() {
    amend { $0.isForced = true }
  }

  private func amend(_ change: (inout TraceRow) -> Void) {
    if let serial { owner.timeline?.run.journal.amend(serial, change) }
  }
}
