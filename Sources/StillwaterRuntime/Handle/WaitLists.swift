import StillwaterKernel

/// The kernel's wait list for each of the user's objects of one kind.
@available(Stillwater 1, *)
package struct WaitLists {
  private let name: StaticString
  private let run: RunHandle
  private var lists: [Address: WaitList] = [:]

  /// A report says that an agent "waits for" `name`.
  package init(named name: StaticString, in run: RunHandle) {
    (self.name, self.run) = (name, run)
  }

  /// The objects that agents wait for, in an order that does not depend on addresses.
  package var awaited: [(object: UnsafeMutableRawPointer, list: WaitList)] {
    lists.filter { $0.value.first != nil }
      .sorted {
        ($0.value.first?.number ?? 0, $0.value.id) < ($1.value.first?.number ?? 0, $1.value.id)
      }
      .map { ($0.key.pointer, $0.value) }
  }

  /// `nil` if nothing has waited for the object yet.
  package subscript(object: UnsafeRawPointer) -> WaitList? { lists[Address(object)] }

  package mutating func list(for object: UnsafeRawPointer) -> WaitList {
    if let list = lists[Address(object)] { return list }
    let list = run.makeWaitList(named: .text(name))
    lists[Address(object)] = list
    return list
  }

  /// The object is going, and another may get its address.
  package mutating func forget(_ object: UnsafeRawPointer) {
    lists[Address(object)] = nil
  }
}
