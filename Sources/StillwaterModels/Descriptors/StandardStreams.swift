import Glibc
import StillwaterRuntime

/// The process's own output, as it was before the first run.
enum StandardStreams {
  private static let files: [Int32: FileIdentity] = [STDOUT_FILENO, STDERR_FILENO].reduce(into: [:])
  {
    $0[$1] = FileIdentity(of: $1)
  }

  static func remember() {
    _ = files
  }

  /// Returns false if the bytes are to be written. So they are if the test has redirected the stream, to read it.
  static func keep(_ bytes: UnsafeRawBufferPointer, for descriptor: Int32, in run: RunHandle)
    -> Bool
  {
    guard let file = files[descriptor], FileIdentity(of: descriptor) == file else { return false }
    return run.model(RunOutput.self).keep(bytes, for: descriptor)
  }
}
