import StillwaterKernel

/// The kernel's wait list for each of the user's objects of one kind.
@available(Stillwater 1, *)
struct WaitLists {
  private let name: StaticString
  private unowned(unsafe) let scheduler: Scheduler
  private var lists: [Address: WaitList] = [:]

  /// A report says that an agent "waits for" `name`.
  init(named name: StaticString, in scheduler: Scheduler) {
    self.name = name
    self.scheduler = scheduler
  }

  /// The objects that agents wait for, in an order that does not depend on addresses.
  var awaited: [(object: UnsafeMutableRawPointer, list: WaitList)] {
    lists.filter { $0.value.first != nil }
      .sorted {
        ($0.value.first?.number ?? 0, $0.value.id) < ($1.value.first?.number ?? 0, $1.value.id)
      }
      .map { ($0.key.pointer, $0.value) }
  }

  /// `nil` if nothing has waited for the object yet.
  subscript(object: UnsafeRawPointer) -> WaitList? { lists[Address(object)] }

  mutating func list(for object: UnsafeRawPointer) -> WaitList {
    if let list: WaitList = lists[Address(object)] { return list }
    let list: WaitList = WaitList(named: .text(name), in: scheduler)
    lists[Address(object)] = list
    return list
  }

  /// The object is going, and another may get its address.
  mutating func forget(_ object: UnsafeRawPointer) {
    lists[Address(object)] = nil
  }
}
