import StillwaterRuntime
import Synchronization

/// Proves, once in each process, that capture works with this toolchain and this way of linking.
///
/// Without it, a change in the runtime could let tests run on real threads and pass by luck.
@available(Stillwater 1, *)
package enum CaptureCheck {
  package struct Verdict: Sendable {
    package let probe: CaptureProbe
    /// What is wrong, if anything.
    package let problem: String?
  }

  private static let isKnownGood: Atomic<Bool> = Atomic(false)
  private static let check: Task<[Verdict], Never> = Task.detached(
    executorPreference: RunQueue.shared, operation: tryProbes)

  /// One for each probe, up to the first that has failed and that no run can do without.
  package static var verdicts: [Verdict] {
    get async { await check.value }
  }

  /// Returns a finding if capture does not work. Call it on the `RunQueue`.
  package static func finding() async -> Finding? {
    if isKnownGood.load(ordering: .acquiring) { return nil }
    guard let last = await check.value.last, last.probe.makeDo == nil, let problem = last.problem
    else {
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

  @Sendable private static func tryProbes() async -> [Verdict] {
    if let problem = CaptureSetup.installWithModels() {
      return [Verdict(probe: CaptureProbe.all[0], problem: problem)]
    }
    var verdicts: [Verdict] = []
    for probe in CaptureProbe.all {
      let problem = await probe.findProblem()
      verdicts.append(Verdict(probe: probe, problem: problem))
      guard let problem else { continue }
      guard let makeDo = probe.makeDo else { return verdicts }
      makeDo(problem)
    }
    // These belong to the process, and not to whichever test happens to be first.
    for warning in CaptureSetup.warnings {
      writeToStandardError("warning: Stillwater: \(warning)\n")
    }
    return verdicts
  }
}
