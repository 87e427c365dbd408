/// The events of one run, kept so that a search can learn from them.
package final class Trail {
  /// Some fifty megabytes.
  private static let limit: Int = 1_000_000

  private(set) var events: [Event] = []
  /// Each with the index of the event that follows it. They are kept apart because one may be noted
  /// from inside an `append`, which allocates.
  private(set) var allocations: [(next: Int, addresses: Range<UInt>)] = []

  /// Whether it is to have every event that pruning needs, most of which say nothing about sharing.
  package let isDetailed: Bool

  package init(isDetailed: Bool = false) {
    self.isDetailed = isDetailed
  }

  package var count: Int { events.count }
  package var isFull: Bool { events.count + allocations.count >= Self.limit }
  /// The index of the event that was appended last, unless that did not fit.
  package var lastIndex: Int? { isFull ? nil : events.indices.last }

  package func append(_ event: Event) {
    if !isFull { events.append(event) }
  }

  /// Whatever was at these addresses has gone.
  package func noteAllocation(at addresses: Range<UInt>) {
    if !isFull { allocations.append((events.count, addresses)) }
  }

  func clear() {
    (events, allocations) = ([], [])
  }

  /// Fills in the address of a `Mutex`, which shows only when it is given up or waited for.
  package func setAddress(_ address: UInt, ofUseAt index: Int) {
    guard case .use(_, let access, let point, let footprint) = events[index] else { return }
    events[index] = .use(address: address, access, point, footprint)
  }
}
