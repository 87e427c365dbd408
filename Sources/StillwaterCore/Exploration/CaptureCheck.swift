import Foundation
import StillwaterRuntime
import StillwaterSearch
import Synchronization

/// Proves, once in each process, that capture works with this toolchain and this way of linking.
///
/// Without it, a change in the runtime could let tests run on real threads and pass by luck.
@available(Stillwater 1, *)
package enum CaptureCheck {
  private static let isKnownGood: Atomic<Bool> = Atomic(false)
  private static let check: Task<String?, Never> = Task.detached(
    executorPreference: RunQueue.shared, operation: findProblem)

  /// Returns a finding if capture does not work. Call it on the `RunQueue`.
  package static func finding() async -> Finding? {
    if isKnownGood.load(ordering: .acquiring) { return nil }
    guard let problem = await check.value else {
      isKnownGood.store(true, ordering: .releasing)
      return nil
    }
    let advice = """
      It leans on internals of the Swift runtime, and docs/platforms.md lists the toolchains \
      that it was run with. See docs/architecture.md for how to check a new one.
      """
    return Finding(.escaped, "Stillwater cannot control this process: \(problem)", advice: [advice])
  }

  /// Returns a finding if a search that switches inside steps would miss a kind of race in silence.
  /// Call it after `finding()`.
  static func lostPoints() -> Finding? {
    guard let loss = Visibility.loss else { return nil }
    return Finding(
      .escaped, "This search could miss races: in this build, \(loss).",
      advice: [
        "To search only at suspensions and blocking calls, pass `switching: .atSuspensions`."
      ])
  }

  @Sendable private static func findProblem() async -> String? {
    if let problem = CaptureSetup.installWithModels() { return problem }
    let settings = RunSettings(
      location: SourceLine(fileID: #fileID, filePath: #filePath, line: #line), leftovers: .fail,
      stepLimit: 1_000, watchdogLimit: .seconds(60), reportLateUse: { _ in })
    settings.scope = .probe
    var conditions = RunConditions()
    conditions.trail = Trail()
    let run = await Body(settings: settings, code: probe).run(
      under: Replay(), conditions, for: .search)
    if let finding = run.findings.first { return finding.message }
    // These belong to the process, and not to whichever test happens to be first.
    for warning in CaptureSetup.warnings {
      writeToStandardError("warning: Stillwater: \(warning)\n")
    }
    return nil
  }

  private static func probe(_ sim: Simulation) async throws {
    require(true, "a new task", in: sim)
    await Task.yield()
    require(true, "Task.yield()", in: sim)
    async let child = CaptureSetup.isInAsyncLet
    require(await child, "async let", in: sim)
    let stepsBeforeHop = sim.timeline.stepCount
    require(await Probe().stepCount(of: sim) > stepsBeforeHop, "a hop to an actor", in: sim)
    if Timeline.controlsDispatch {
      try await probeTimeAndDispatch(sim)
    } else {
      await MainActor.run { require(true, "the main actor", in: sim) }
      await learnRealSleeps(sim)
    }
  }

  private static func probeTimeAndDispatch(_ sim: Simulation) async throws {
    let start = Date()
    require(start.timeIntervalSinceReferenceDate == 0, "Date()", in: sim)
    try await Task.sleep(for: .seconds(1))
    try await Task.sleep(for: .seconds(1), tolerance: .seconds(1))
    require(sim.elapsed == .seconds(2) && Date() == start + 2, "Task.sleep", in: sim)
    let isCaptured = await withUnsafeContinuation { continuation in
      DispatchQueue.global().async { continuation.resume(returning: sim.timeline.isCurrent) }
    }
    require(isCaptured, "a Dispatch queue", in: sim)

    // Only a search that switches inside steps depends on this.
    Visibility.note(PointProbe().look())
  }

  private static func learnRealSleeps(_ sim: Simulation) async {
    let sleepers: [Task<Void, any Error>] = [
      Task { try await Task.sleep(nanoseconds: 600_000_000_000) },
      Task { try await ContinuousClock().sleep(for: .seconds(600)) },
      Task { try await SuspendingClock().sleep(for: .seconds(600)) },
    ]
    await sim.settle()
    RealSleeps.learn(from: sleepers)
    for sleeper in sleepers {
      sleeper.cancel()
      _ = await sleeper.result
    }
  }

  private static func require(_ holds: Bool, _ what: String, in sim: Simulation) {
    guard !holds || !sim.timeline.isCurrent else { return }
    sim.timeline.fail(Finding(.escaped, "\(what) got past the simulation."))
  }

  private actor Probe {
    func stepCount(of sim: Simulation) -> Int { sim.timeline.stepCount }
  }
}
