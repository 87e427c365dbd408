import CInterpose
import Glibc
import StillwaterRuntime
import StillwaterSearch
import Synchronization

/// A descriptor, or the stack of a thread, that a run has left behind.
struct Leftover: @unchecked Sendable {
  /// False once its owner has given it back.
  let isStillThere: () -> Bool
  let giveBack: () -> Void
}

extension Leftover {
  /// `stream` is the `FILE` that has the descriptor, if any.
  init(_ descriptor: OpenDescriptor, stream: UnsafeMutableRawPointer? = nil) {
    // A test may have redirected its output, which the whole process goes on using.
    isStillThere = { descriptor.number > STDERR_FILENO && descriptor.isStillOpen }
    giveBack = {
      if let stream { stillwater_disconnect_stream(stream, true) }
      close(descriptor.number)
    }
  }

  /// A thread keeps its stack until it is joined or detached. Call this as the thread is made.
  init(joinable thread: UInt) {
    let touchCount = stillwater_touch_count(thread)
    isStillThere = { stillwater_touch_count(thread) == touchCount }
    giveBack = {
      withUnsafeBytes(of: thread) { _ = pthread_detach($0.load(as: pthread_t.self)) }
    }
  }
}

/// Keeps the descriptors and stacks that runs leave behind from using up the process's.
///
/// Giving one back while something still uses it would be worse than the leak: its number would come
/// to mean another file. So the newest are always kept, for an owner that outlives its run. So are
/// those of the first run to leave any from a place in the code, which may be a lazy singleton's.
enum Leftovers {
  private struct State {
    /// The run that first left something from each place.
    var firstRuns: [StableID: Int] = [:]
    /// Oldest first. Nothing is likely to own these: their run dropped steps or tasks.
    var dropped: [Leftover] = []
    /// The same for runs that finished all their work, whose owners may well be alive.
    var forgotten: [Leftover] = []
  }

  private static let droppedLimit: Int = 48
  private static let state: Mutex<State> = Mutex(State())

  /// These are given back only when they have become a danger to the process.
  private static var forgottenLimit: Int { min(sysconf(Int32(_SC_OPEN_MAX)) / 4, 4_096) }

  /// With no `place`, it is known to be of no use after its run.
  static func add(_ leftover: Leftover, madeAt place: StableID?, by run: RunHandle) {
    guard let place else { return add(useless: leftover) }
    guard leftover.isStillThere() else { return }
    let hasDropped = run.hasDroppedWork
    state.withLock { state in
      state.firstRuns[place] = state.firstRuns[place] ?? run.serial
      guard state.firstRuns[place] != run.serial else { return }
      if hasDropped {
        append(leftover, to: &state.dropped, limit: droppedLimit)
      } else {
        append(leftover, to: &state.forgotten, limit: forgottenLimit)
      }
    }
  }

  static func add(useless leftover: Leftover) {
    state.withLock { append(leftover, to: &$0.dropped, limit: droppedLimit) }
  }

  private static func append(_ leftover: Leftover, to list: inout [Leftover], limit: Int) {
    list.append(leftover)
    guard list.count > limit else { return }
    let oldest = list.removeFirst()
    if oldest.isStillThere() { oldest.giveBack() }
  }
}
