import CInterpose
import Glibc
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// The descriptors that a run has opened and on which no call waits, such as those of files. They are remembered so
/// that what the run leaves open can be given back, and what a host has open can be closed when it crashes.
final class PlainFiles: ModelBase, Model {
  private struct Entry {
    let descriptor: OpenDescriptor
    /// The `FILE` that has the descriptor, if any.
    let stream: UnsafeMutableRawPointer?
    let origin: StableID
    let boot: Boot?
  }

  static let announcesUses: Bool = true

  /// By descriptor, so a file that has been closed makes way for the next.
  private var files: [Int32: Entry] = [:]

  /// A descriptor `isReal` unless it is on the run's disk. What a static opens is the process's.
  func add(_ descriptor: Int32, stream: UnsafeMutableRawPointer? = nil, isReal: Bool = true) {
    if isReal && fcntl(descriptor, F_GETFL) & O_ACCMODE != O_RDONLY { run.noteRealEffect() }
    guard !run.process.ownsCallersWork else { return }
    // No host's file outlives its run, so where it was opened does not matter.
    let origin = run.boot == nil ? Place.here.site : .root
    files[descriptor] = Entry(
      descriptor: OpenDescriptor(descriptor), stream: stream, origin: origin, boot: run.boot)
  }

  func stream(of descriptor: Int32) -> UnsafeMutableRawPointer? { files[descriptor]?.stream }

  func hostsDidChange(_ event: HostEvent) {
    guard case .crashed(_, let boot?, _) = event else { return }
    for (number, entry) in files where entry.boot === boot {
      files[number] = nil
      guard number > STDERR_FILENO, entry.descriptor.isStillOpen else { continue }
      if let stream = entry.stream { stillwater_disconnect_stream(stream, false) }
      close(number)
    }
  }

  func runDidEnd() {
    for entry in files.values {
      Leftovers.add(Leftover(entry.descriptor, stream: entry.stream), madeAt: entry.origin, by: run)
    }
    files = [:]
  }
}
