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
  }

  package let kind: Kind
  package private(set) var lane: Lane?
  package private(set) var waitList: WaitList?
  /// Exclusive access to a concurrent queue is a barrier.
  package private(set) var access: Access = .shared
  /// An actor takes a job of higher priority first.
  package private(set) var priority: UInt8 = 0

  package static func begin(
    on lane: Lane? = nil, access: Access = .shared, priority: UInt8 = 0
  ) -> Operation {
    Operation(kind: .begin, lane: lane, access: access, priority: priority)
  }

  static func enter(_ lane: Lane, access: Access) -> Operation {
    Operation(kind: .enter, lane: lane, access: access)
  }

  static func wait(in list: WaitList?) -> Operation {
    Operation(kind: .wait, waitList: list, access: .exclusive)
  }

  static var proceed: Operation { Operation(kind: .proceed) }

  /// What a strategy is told about the operation.
  var footprint: Footprint? {
    if let lane { return Footprint(lane.id, lane.kind.isSerial ? .exclusive : access) }
    return waitList.map { Footprint($0.id, access) }
  }
}
