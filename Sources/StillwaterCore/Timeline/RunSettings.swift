import Synchronization

/// What every run of one `simulate` or `explore` call has in common.
@available(Stillwater 1, *)
package final class RunSettings: @unchecked Sendable {
  package let body: (Simulation) async throws -> Void
  package let location: SourceLine
  package let leftovers: Simulation.Leftovers
  package let limits: Simulation.Limits
  /// Tells the test about a `sim` that is used when there is no run left to fail.
  package let reportLateUse: @Sendable (Finding) -> Void
  /// A value that detached tasks and queue blocks read as if they had inherited it.
  package var lentTaskLocal: LentTaskLocal?
  private let runCount: Atomic<Int> = Atomic(0)

  package init(
    location: SourceLine, leftovers: Simulation.Leftovers, limits: Simulation.Limits,
    reportLateUse: @escaping @Sendable (Finding) -> Void,
    body: @escaping (Simulation) async throws -> Void
  ) {
    self.body = body
    self.location = location
    self.leftovers = leftovers
    self.limits = limits
    self.reportLateUse = reportLateUse
  }

  func newRunNumber() -> Int {
    runCount.add(1, ordering: .relaxed).newValue
  }
}
