import StillwaterSearch
import Synchronization

/// What every run of one `simulate` or `explore` call has in common.
@available(Stillwater 1, *)
package final class RunSettings: @unchecked Sendable {
  /// See `Simulation.Leftovers`.
  package enum LeftoverPolicy: Sendable {
    case fail
    case cancel
    case abandon
  }

  package let location: SourceLine
  package let leftovers: LeftoverPolicy
  package let stepLimit: Int
  package let watchdogLimit: Duration
  /// Tells the test about a `sim` that is used when there is no run left to fail.
  let reportLateUse: @Sendable (Finding) -> Void
  /// A value that detached tasks and queue blocks read as if they had inherited it.
  package var lentTaskLocal: LentTaskLocal?
  /// Only a run that draws a random number calls this, so it may be slow.
  package var nameTest: () -> String = { "" }
  private(set) lazy var testID: StableID = StableID(nameTest())

  private let runCount: Atomic<Int> = Atomic(0)

  package init(
    location: SourceLine, leftovers: LeftoverPolicy, stepLimit: Int, watchdogLimit: Duration,
    reportLateUse: @escaping @Sendable (Finding) -> Void
  ) {
    self.location = location
    self.leftovers = leftovers
    self.stepLimit = stepLimit
    self.watchdogLimit = watchdogLimit
    self.reportLateUse = reportLateUse
  }

  func newRunNumber() -> Int {
    runCount.add(1, ordering: .relaxed).newValue
  }
}
