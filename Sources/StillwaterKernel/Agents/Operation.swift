import StillwaterSearch

/// What an agent is about to do, and to what.
package struct Operation {
  package enum Kind {
    /// Begin a step, holding `lane` if there is one.
    case begin
    /// Take `lane` in the middle of a step, as `sync` does.
    case enter
    /// Wait in the middle of a step: in `waitList`, or with none, only for time to pass.
    case wait
    /// Go on with a step that has let others go first.
    case proceed
    /// Go on from a `Point` at which the step was interrupted.
    case resume
  }

  package private(set) var resource: Resource?
  /// What a strategy is told about the operation.
  private(set) var footprint: Footprint?
  package let kind: Kind
  /// Exclusive access to a concurrent queue is a barrier.
  package private(set) var access: Access = .exclusive
  /// An actor takes a job of higher priority first.
  package private(set) var priority: UInt8 = 0

  package static func begin(
    on lane: Lane? = nil, access: Access = .shared, priority: UInt8 = 0
  ) -> Operation {
    Operation(
      resource: lane, footprint: lane?.footprint(for: access), kind: .begin, access: access,
      priority: priority)
  }

  static func enter(_ lane: Lane, access: Access) -> Operation {
    Operation(resource: lane, footprint: lane.footprint(for: access), kind: .enter, access: access)
  }

  static func wait(in list: WaitList?) -> Operation {
    Operation(resource: list, footprint: list.map { Footprint($0.id, .exclusive) }, kind: .wait)
  }

  package static var proceed: Operation { Operation(kind: .proceed) }

  static func resume(using footprint: Footprint?) -> Operation {
    Operation(footprint: footprint, kind: .resume)
  }

  package var lane: Lane? {
    kind == .begin || kind == .enter ? unsafeBitCast(resource, to: Lane?.self) : nil
  }

  package var waitList: WaitList? { resource as? WaitList }
}
