import CInterpose
import Foundation
import StillwaterSearch

/// Somewhere in the user's code, in a form that is cheap to keep. Only a report looks it up.
@available(Stillwater 1, *)
package enum Place: Sendable {
  case unknown
  case line(SourceLine)
  case text(String)
  /// Where something is, or will go on.
  indirect case frames(StillwaterFrames)
  /// Where a task that has not run yet was created.
  indirect case start(StillwaterFrames)
  /// Where a block was queued.
  indirect case queued(StillwaterFrames)
  /// Where a step stopped for another to go first.
  indirect case interrupted(StillwaterFrames)

  /// The user's call that led to the caller.
  package static var here: Place { .frames(stillwater_calling_frames()) }

  private static let mayBeUsers: AddressTest = AddressTest { address in
    switch Author(returningTo: address) {
    case .user, .inlinedLibrary: true
    default: false
    }
  }

  /// Finds the user's calls however deep in a library the caller is. It takes far longer than `here`.
  static var usersCalls: Place {
    Place(returningTo: Thread.callStackReturnAddresses.map(\.uintValue).filter(mayBeUsers.holds))
  }

  /// The same, or if the user's code is not on the stack, where the calling task will go on.
  static var usersCall: Place {
    let place = usersCalls
    // Our own C has no module in its names.
    let isFound = place.addresses.contains {
      Author(returningTo: $0 + 1).usersFunction?.hasPrefix("$s") == true
    }
    guard !isFound, let task = stillwater_current_task() else { return place }
    return .frames(stillwater_suspended_frames(task))
  }

  init(_ callers: StillwaterCallers) {
    self.init(returningTo: callers.addresses)
  }

  private init(returningTo addresses: [UInt]) {
    var frames = StillwaterFrames()
    // One byte back is inside the call, and so on the caller's line.
    let calls = addresses.prefix(Int(STILLWATER_FRAME_COUNT)).map { $0 - 1 }
    withUnsafeMutableBytes(of: &frames.addresses) { bytes in
      _ = bytes.initializeMemory(as: UInt.self, fromContentsOf: calls)
    }
    self = .frames(frames)
  }

  /// A hash of the addresses. Two places with the same calls have the same one, within one process.
  package var site: StableID {
    addresses.reduce(.root) { $0.followed(by: StableID(bits: UInt64($1))) }
  }

  /// Innermost first.
  package var addresses: [UInt] {
    switch self {
    case .frames(let frames), .start(let frames), .queued(let frames), .interrupted(let frames):
      withUnsafeBytes(of: frames.addresses) { $0.bindMemory(to: UInt.self).filter { $0 != 0 } }
    case .unknown, .line, .text:
      []
    }
  }
}
