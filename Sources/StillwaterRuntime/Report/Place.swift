import CInterpose
import StillwaterSearch

/// Somewhere in the user's code, in a form that is cheap to keep. Only a report looks it up.
@available(Stillwater 1, *)
enum Place: Sendable {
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
  static var here: Place { .frames(stillwater_calling_frames()) }

  init(_ callers: StillwaterCallers) {
    var frames: StillwaterFrames = StillwaterFrames()
    withUnsafeMutableBytes(of: &frames.addresses) { bytes in
      // One byte back is inside the call, and so on the caller's line.
      _ = bytes.initializeMemory(as: UInt.self, fromContentsOf: callers.addresses.map { $0 - 1 })
    }
    self = .frames(frames)
  }

  /// The same for the same calls, in this process.
  var site: StableID {
    addresses.reduce(.root) { $0.followed(by: StableID(bits: UInt64($1))) }
  }

  /// Innermost first.
  var addresses: [UInt] {
    switch self {
    case .frames(let frames), .start(let frames), .queued(let frames), .interrupted(let frames):
      withUnsafeBytes(of: frames.addresses) { (bytes: UnsafeRawBufferPointer) in
        bytes.bindMemory(to: UInt.self).filter { (address: UInt) in address != 0 }
      }
    case .unknown, .line, .text:
      []
    }
  }
}
