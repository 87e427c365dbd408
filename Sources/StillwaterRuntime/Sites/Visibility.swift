import CInterpose
import StillwaterSearch
import Synchronization

/// What this process has shown about which points can be seen in it.
@available(Stillwater 1, *)
package enum Visibility {
  /// What the start-up check's own locks and variable have shown.
  package struct Sightings: Sendable {
    package var seesLocks: Bool = false
    package var seesMutexes: Bool = false
    package var seesVariables: Bool = false
    /// Whether the making of an atomic was seen, and that of a `Mutex` was not taken for one.
    package var seesAtomics: Bool = false
    /// Whether the check was compiled with optimization, as the user's code then is.
    package var isOptimized: Bool = false

    package init() {}
  }

  private struct Limits {
    var loss: String?
    var caveat: String?
    var seesAtomics: Bool = false
  }

  private static let limits: Mutex<Limits> = Mutex(Limits())
  private static let hasSeenOptimizedCode: Atomic<Bool> = Atomic(false)

  /// Whether the tests were compiled with a call at each atomic operation and use of memory, as the command does it.
  package static var isInstrumented: Bool { MemoryShadow.isAvailable }

  /// Why a search cannot switch at a kind of point that this build should have.
  package static var loss: String? { limits.withLock(\.loss) }

  /// What a search that switches anywhere must add, in a build that was asked to be optimized or
  /// sanitized.
  package static var caveats: [String] {
    if let caveat = limits.withLock(\.caveat) { return [caveat] }
    return hasSeenOptimizedCode.load(ordering: .relaxed)
      ? ["Some code in this process is optimized. A Mutex or variable is not a point there."] : []
  }

  /// Whether the user's code may share something in this build with no sign at all.
  static var hidesSharing: Bool {
    limits.withLock { $0.loss != nil || !$0.seesAtomics } || !caveats.isEmpty || !watchesTasks
  }

  private static let watchesTasks: Bool = stillwater_watch_tasks()

  /// Whether the calling run is known to have made an atomic.
  package static var hasSeenAtomic: Bool {
    guard let run = Capture.currentRun else { return false }
    var spots: BlindSpots = []
    withoutCapture { spots = run.signs.blindSpots }
    return spots.contains(.atomics)
  }

  /// How many of the user's locks the calling step is known to hold.
  package static var heldLockCount: Int { ThreadPoints.current?.pointee.holds.count ?? 0 }

  /// Grows with each point that the calling thread passes.
  package static var visitCount: UInt32 { ThreadPoints.current?.pointee.visitCount ?? 0 }

  package static func note(_ sightings: Sightings) {
    let mayLackMutexes = sightings.isOptimized || stillwater_is_sanitized()
    limits.withLock { limits in
      limits.seesAtomics = sightings.seesAtomics || isInstrumented
      if !sightings.seesLocks {
        limits.loss = """
          no lock or variable can be seen. The usual cause is a test program without symbols, so do \
          not strip it
          """
      } else if !sightings.seesVariables && !sightings.isOptimized {
        limits.loss = """
          no variable can be seen. The usual cause is `-enforce-exclusivity=unchecked`, so leave that \
          flag out
          """
      } else if !sightings.seesMutexes && (!mayLackMutexes || isInstrumented) {
        limits.loss = "a `Mutex` cannot be seen, since this toolchain compiles it in an unknown way"
      } else if !sightings.seesMutexes {
        limits.caveat =
          "In this build a Mutex is not a point, and in optimized code neither is a variable."
      }
    }
  }

  static func noteOptimizedCode(at code: UInt) {
    // Foundation comes here at the end of each thread, and looking an author up is slow.
    guard !MemoryShadow.isAvailable, !Toolchain.isInFoundation(code),
      case .user = Author(returningTo: code)
    else { return }
    hasSeenOptimizedCode.store(true, ordering: .relaxed)
  }
}
