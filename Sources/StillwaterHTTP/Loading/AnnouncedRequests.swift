import Foundation
import Synchronization

/// The tasks that runs have resumed, and whose protocols their sessions have yet to make.
///
/// A session that has a cache first looks into it on another thread. Where Dispatch is not on the
/// timeline that thread is real, so the run's clock is held still meanwhile.
@available(Stillwater 1, *)
enum AnnouncedRequests {
  private struct Entry {
    let timeline: Timeline
    let request: URLRequest
    let endHold: @Sendable () -> Void
  }

  private static let entries: Mutex<[Entry]> = Mutex([])

  static func add(_ request: URLRequest) {
    guard !Timeline.controlsDispatch, let timeline: Timeline = .current else { return }
    let entry: Entry = Entry(
      timeline: timeline, request: request, endHold: timeline.beginRealWork())
    entries.withLock { $0.append(entry) }
  }

  static func remove(_ request: URLRequest, in timeline: Timeline?) {
    let entry: Entry? = entries.withLock { all in
      let index: Int? = all.firstIndex { $0.timeline == timeline && $0.request == request }
      return index.map { all.remove(at: $0) }
    }
    entry?.endHold()
  }

  /// For a request whose stubs cannot be found, and so neither its run.
  static func timeline(of request: URLRequest) -> Timeline? {
    entries.withLock { $0.last { $0.request == request && !$0.timeline.hasEnded }?.timeline }
  }
}
