import Foundation

/// What a search owes the real disk: to leave it as one run of the test, in its plain order, would have.
///
/// Each run changes only a disk of its own. That run's changes are kept, and made when the search has ended.
package final class RealDisk {
  /// Whether the search is a replay, whose first run counts as the plain one.
  package var isForReplay: Bool = false
  package var hasHadPlainRun: Bool = false
  /// Whether any run has changed a file or a default.
  package var hasChangingRuns: Bool = false
  /// Makes the plain run's changes. It is `nil` if there are none.
  package var commit: (() -> Void)?
  /// The paths that a run has changed for real, for its real work to see, and has put back.
  package var restoredPaths: Set<[CChar]> = []
  /// By the real clock. A file that is younger was made by real work, and so is not put back.
  package private(set) var startOfRealWork: timespec?

  func noteRealWork() {
    #if os(Linux)
      guard startOfRealWork == nil else { return }
      var (start, tick) = (timespec(), timespec())
      clock_gettime(CLOCK_REALTIME, &start)
      // Files are dated by a clock that lags by up to a tick.
      while (tick.tv_sec, tick.tv_nsec) <= (start.tv_sec, start.tv_nsec) {
        usleep(200)
        clock_gettime(CLOCK_REALTIME_COARSE, &tick)
      }
      startOfRealWork = start
    #endif
  }
}
