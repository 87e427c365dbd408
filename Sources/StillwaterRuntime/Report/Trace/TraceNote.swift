/// A row of a trace that its author may complete later. Safe on any thread.
@available(Stillwater 1, *)
package struct TraceNote: Sendable {
  private let serial: Int?
  private let owner: Timeline.Weak

  init(serial: Int?, in timeline: Timeline) {
    self.serial = serial
    owner = Timeline.Weak(timeline)
  }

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
