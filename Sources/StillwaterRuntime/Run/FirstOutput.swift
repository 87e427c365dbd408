import Foundation

/// What the first run of a search has printed, which is shown if the search passes.
@available(Stillwater 1, *)
package struct FirstOutput {
  private static let sizeLimit: Int = 16 << 20

  private var parts: [(descriptor: Int32, bytes: [UInt8])] = []
  private var size: Int = 0

  mutating func add(_ bytes: UnsafeRawBufferPointer, for descriptor: Int32) {
    guard size <= Self.sizeLimit else { return }
    size += bytes.count
    if parts.last?.descriptor != descriptor { parts.append((descriptor, [])) }
    parts[parts.count - 1].bytes += bytes
    if size > Self.sizeLimit {
      parts.append((STDERR_FILENO, Array("\n(The rest of the run's output was dropped.)\n".utf8)))
    }
  }

  package func show() {
    guard !parts.isEmpty else { return }
    // What the test has printed before the search may still be in a buffer.
    fflush(nil)
    for (descriptor, bytes) in parts {
      try? FileHandle(fileDescriptor: descriptor).write(contentsOf: bytes)
    }
  }
}
