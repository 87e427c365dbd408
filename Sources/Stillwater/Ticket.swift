import Synchronization

@available(Stillwater 1, *)
private let lastTicket: Atomic<Int> = Atomic(0)

/// A number that is larger than any taken before, so that events of two doubles can be ordered.
///
/// Tickets are only ever compared, so no test can tell that another takes them too.
@available(Stillwater 1, *)
func takeTicket() -> Int {
  lastTicket.wrappingAdd(1, ordering: .relaxed).newValue
}
