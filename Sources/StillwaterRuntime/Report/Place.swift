import CInterpose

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

  /// The user's call that led to the caller.
  static var here: Place { .frames(stillwater_calling_frames()) }

  /// Innermost first.
  var addresses: [UInt] {
    switch self {
    case .frames(let frames), .start(let frames), .queued(let frames):
      withUnsafeBytes(of: frames.addresses) { (bytes: UnsafeRawBufferPointer) in
        bytes.bindMemory(to: UInt.self).filter { (address: UInt) in address != 0 }
      }
    case .unknown, .line, .text:
      []
    }
  }
}
