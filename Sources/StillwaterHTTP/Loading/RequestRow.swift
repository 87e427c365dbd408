import StillwaterRuntime
import Synchronization

/// The one row that a request has in a trace. It stands where the request reaches its stub, and is
/// completed when the request has its answer.
@available(Stillwater 1, *)
final class RequestRow: Sendable {
  private let label: String
  private let timeline: Timeline
  private let arrival: Mutex<(note: TraceNote, time: Int64)?> = Mutex(nil)
  private let outcome: Mutex<String?> = Mutex(nil)

  /// `nil` if no report will be made of this run.
  init?(for label: String, in timeline: Timeline?) {
    guard let timeline, timeline.wantsTrace else { return nil }
    self.label = label
    self.timeline = timeline
  }

  /// Call it on the timeline.
  func arrive() {
    let text: String = outcome.withLock { $0 } ?? "has no reply yet"
    let note: TraceNote = timeline.note("\(label) \(text)", by: "request")
    arrival.withLock { $0 = (note, timeline.elapsed) }
  }

  /// The search has picked another reply than the first.
  func markForced() {
    arrival.withLock { $0 }?.note.markForced()
  }

  func conclude(_ text: String) {
    let whole: String = outcome.withLock { outcome in
      outcome = outcome.map { "\($0), and then \(text)" } ?? text
      return outcome ?? text
    }
    guard let (note, time) = arrival.withLock({ $0 }) else { return }
    let wait: Int64 = timeline.elapsed - time
    note.rewrite("\(label) \(whole)\(wait > 0 ? " after \(formatTime(wait))" : "")")
  }
}
