import StillwaterSearch

// An agent holds a lane together with all that it targets, and each guards as a lock would.
extension Trail {
  func enter(_ lane: Lane, access: Access) {
    for held: Lane in lane.chain where held.kind != .globalQueue {
      append(.enterLane(held.id, held.footprint(for: held === lane ? access : .shared).access))
    }
  }

  func leave(_ lane: Lane) {
    for held: Lane in lane.chain where held.kind != .globalQueue {
      append(.leaveLane(held.id))
    }
  }
}
