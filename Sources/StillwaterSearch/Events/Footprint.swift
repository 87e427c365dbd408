/// A resource's number in its run, given in order of first use.
package typealias ResourceID = Int32

/// How an operation uses its resource.
package enum Access: Sendable {
  /// Others may use the resource in the same way at the same time.
  case shared
  case exclusive

  package func conflicts(with other: Access) -> Bool { self == .exclusive || other == .exclusive }
}

/// The resource that a step is about to use, and how.
package struct Footprint: Equatable, Sendable {
  package let resource: ResourceID
  package let access: Access

  /// Stands for any `Mutex`, since its address is not known until it has been taken.
  package static let unknownLock: Footprint = Footprint(0, .exclusive)

  package init(_ resource: ResourceID, _ access: Access) {
    (self.resource, self.access) = (resource, access)
  }

  func conflicts(with other: Footprint) -> Bool {
    resource == other.resource && access.conflicts(with: other.access)
  }
}
