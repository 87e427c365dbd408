import CInterpose
import Glibc
import StillwaterRuntime

/// An `epoll`. The real one watches whatever the kernel knows the state of, and this the rest.
final class EventPoll: OpenFile {
  /// The operations of `epoll_ctl`.
  enum Change: Int32 {
    case add = 1
    case delete, modify
  }

  private struct Watch {
    private static let edgeTriggered: UInt32 = 1 << 31
    private static let oneShot: UInt32 = 1 << 30

    let descriptor: Int32
    let file: OpenFile
    let event: StillwaterEvent
    var reportedEdge: Int?

    var readiness: Readiness {
      let isSpent =
        reportedEdge != nil
        && (event.events & Self.oneShot != 0
          || (event.events & Self.edgeTriggered != 0 && reportedEdge == file.edgeCount))
      guard !isSpent, !file.descriptors.isEmpty else { return [] }
      return file.readiness(for: Readiness(rawValue: event.events))
    }
  }

  private var watches: [Watch] = []
  /// What the real one watches. The file is `nil` if it is the outside world's.
  private var realWatches: [(descriptor: Int32, file: OpenFile?)] = []

  var members: [OpenFile] {
    (realWatches.compactMap(\.file) + watches.map(\.file)).filter { !$0.descriptors.isEmpty }
  }

  override var needsTimeline: Bool { members.contains(where: \.needsTimeline) }
  override var dependsOnOutside: Bool { outsider != nil }
  override var edgeCount: Int? { members.reduce(0) { $0 + ($1.edgeCount ?? 0) } }

  private var outsider: Int32? {
    realWatches.first { descriptor, file in
      file.map(\.dependsOnOutside) ?? RealFile(self.descriptor).watched.contains(descriptor)
    }?.descriptor
  }

  override func readiness(for asked: Readiness) -> Readiness {
    let hasEvents = watches.contains { !$0.readiness.isEmpty }
    return hasEvents ? asked.intersection(.input) : super.readiness(for: asked)
  }

  override func read(_ message: Message) throws(Errno) -> Int { throw Errno(EINVAL) }

  override func willClose() {
    (watches, realWatches) = ([], [])
  }

  /// Returns `nil` if the change is to be made on the real one.
  func apply(_ change: Change, to target: Int32, file: OpenFile?, event: StillwaterEvent)
    throws(Errno) -> Int?
  {
    guard let file, file.edgeCount != nil, file !== self else {
      realWatches.removeAll { $0.descriptor == target }
      if change != .delete { realWatches.append((target, file)) }
      return nil
    }
    watches.removeAll { $0.file.descriptors.isEmpty }
    let index = watches.firstIndex { $0.descriptor == target && $0.file === file }
    guard (index == nil) == (change == .add) else { throw Errno(index == nil ? ENOENT : EEXIST) }
    if let index { watches.remove(at: index) }
    if change != .delete { watches.append(Watch(descriptor: target, file: file, event: event)) }
    return 0
  }

  /// Returns `nil` if the call is to be made for real.
  func awaitEvents(into events: UnsafeMutableBufferPointer<StillwaterEvent>, timeout: Int64) -> Int?
  {
    let waits = run.model(DescriptorModel.self).waits
    let deadline = run.deadline(after: timeout)
    while true {
      let count = takeEvents(into: events)
      if count > 0 || timeout == 0 { return count }
      let outsider = outsider
      if let outsider {
        guard needsTimeline else { return nil }
        run.stop(with: .escaped(.mixedWait(RealFile(outsider).name), place: .here))
      }
      let isWoken = waits.wait(for: awaitedEvents, holding: self, until: deadline) { [self] in
        !readiness(for: .input).isEmpty || (outsider == nil && dependsOnOutside)
      }
      if !isWoken { return 0 }
    }
  }

  private func awaitedEvents() -> String {
    let sockets = members.filter { $0 is Socket }.map(\.name)
    return sockets.isEmpty ? "events" : "events on \(listed(sockets))"
  }

  private func takeEvents(into events: UnsafeMutableBufferPointer<StillwaterEvent>) -> Int {
    guard let start = events.baseAddress else { return 0 }
    var count = max(0, Int(stillwater_take_events(descriptor, start, Int32(events.count))))
    var reported: [Watch] = []
    watches = watches.filter { watch in
      let readiness = count < events.count ? watch.readiness : []
      guard !readiness.isEmpty else { return true }
      events[count] = StillwaterEvent(events: readiness.rawValue, data: watch.event.data)
      count += 1
      watch.file.noteReported(readiness)
      watch.file.user = run.caller
      reported.append(watch)
      reported[reported.count - 1].reportedEdge = watch.file.edgeCount
      return false
    }
    // Those that were left out for want of room come first the next time.
    watches += reported
    // Any of them may have become ready first.
    let first = run.caller == nil ? 0 : run.choose(count: count)
    if first > 0 {
      _ = events.update(fromContentsOf: Array(events[first..<count]) + events[..<first])
      run.note("gets its \(count) events in another order", isForced: true)
    }
    return count
  }
}
