/// A resource's number in its run, given in order of first use.
package typealias ResourceID = Int32

/// How an operation uses its resource.
package enum Access: Sendable {
  /// Others may use the resource in the same way at the same time.
  case shared
  case exclusive
}

/// The resource that a step is about to use, and how.
package struct Footprint: Equatable, Sendable {
  package let resource: ResourceID
  package let access: Access

  package init(_ resource: ResourceID, _ access: Access) {
    self.resource = resource
    self.access = access
  }
}
