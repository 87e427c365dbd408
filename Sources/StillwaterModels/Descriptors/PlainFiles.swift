import Glibc
import StillwaterRuntime
import StillwaterSearch

/// The descriptors that a run has opened and has no model of, such as those of files. They are real
/// in every way, and are only remembered so that what the run leaves open can be given back.
final class PlainFiles: ModelBase, Model {
  /// By descriptor, so a file that has been closed makes way for the next.
  private var files: [Int32: (leftover: Leftover, origin: StableID)] = [:]

  /// `stream` is the `FILE` that has the descriptor, if any. What a static opens is the process's.
  func add(_ descriptor: Int32, stream: UnsafeMutableRawPointer? = nil) {
    if fcntl(descriptor, F_GETFL) & O_ACCMODE != O_RDONLY { run.noteRealEffect() }
    guard !run.process.ownsCallersWork else { return }
    files[descriptor] = (Leftover(OpenDescriptor(descriptor), stream: stream), Place.here.site)
  }

  func runDidEnd() {
    for (leftover, origin) in files.values { Leftovers.add(leftover, madeAt: origin, by: run) }
    files = [:]
  }
}
