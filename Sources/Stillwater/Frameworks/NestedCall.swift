import StillwaterRuntime
import XCTest

/// A `simulate` or `explore` that is called inside a run. It joins that of a whole test.
@available(Stillwater 1, *)
struct NestedCall {
  private let session: Session
  private let timeline: Timeline

  init(_ session: Session, in timeline: Timeline) {
    self.session = session
    self.timeline = timeline
  }

  nonisolated(nonsending) func perform(_ code: Session.Code) async -> Explorer.Outcome {
    if let refusal: Explorer.Outcome = join() { return refusal }
    do {
      try await code(Simulation(on: timeline))
    } catch {
      fail(with: error)
    }
    await timeline.settle(at: timeline.elapsed)
    return .ofJoinedRun
  }

  func performBlocking(_ code: (Simulation) throws -> Void) -> Explorer.Outcome {
    if let refusal: Explorer.Outcome = join() { return refusal }
    do {
      try code(Simulation(on: timeline))
    } catch {
      fail(with: error)
    }
    if timeline.canBlock { timeline.block { timeline.whenSettled(at: timeline.elapsed, $0) } }
    return .ofJoinedRun
  }

  /// Returns the outcome if the call cannot join the run, which then fails too.
  private func join() -> Explorer.Outcome? {
    if timeline.settings.adoption != nil {
      timeline.settings.adoption?.hasOwnSimulation = true
      timeline.settings.wantsRealRun = true
    }
    guard let mistake else {
      timeline.allow(leftovers: session.settings.leftovers)
      return nil
    }
    let finding: Finding = Finding(.misuse, mistake, at: session.settings.location)
    timeline.fail(finding)
    return Search.outcome(withoutRunning: finding, of: session.settings)
  }

  private var mistake: String? {
    guard session.reviewer == nil else {
      return
        "`exploreOperations` makes runs of its own, so it cannot be part of one. Mark this test `.real`, or move it out of the body."
    }
    guard case .test(let isExplored) = timeline.settings.scope, !session.isSilent,
      timeline.settings.adoption == nil
    else {
      return "Simulations cannot nest. Use the outer `sim`, or move this call out of the body."
    }
    if session.isSearch && !isExplored {
      return """
        This test is simulated as a whole, which is one run, so `explore` would search nothing. Add \
        `.explored` to it, or move it to an `ExploredTestCase`.
        """
    }
    let start: Date = session.options.start
    guard start != Epoch.standard.date, Epoch(start)?.date != timeline.settings.epoch.date else {
      return nil
    }
    return "This test's run has begun already. Give `startingAt` to its trait or its class."
  }

  private func fail(with error: any Error) {
    guard !error.cancelsTest, !error.isAlreadyReported else { return }
    timeline.fail(.threw(error, at: session.settings.location))
  }
}
