import Foundation
import StillwaterRuntime
import StillwaterSearch

/// A short run that shows whether one way of capturing work does so in this process.
@available(Stillwater 1, *)
package struct CaptureProbe: Sendable {
  static let all: [CaptureProbe] =
    Timeline.controlsDispatch
    ? [tasks, sleeps, dispatch] : [tasks, mainActor, portableSleeps, delayedBlocks]

  package let subject: String
  let findProblem: @Sendable () async -> String?
  /// Sees to it that a run which needs the mechanism says so. It is `nil` if every run needs it.
  var makeDo: (@Sendable (_ problem: String) -> Void)?

  private static let tasks: CaptureProbe = CaptureProbe(subject: "Tasks and actors") {
    await firstFailure { sim in
      require(true, "a new task", in: sim)
      await Task.yield()
      require(true, "Task.yield()", in: sim)
      async let child = CaptureSetup.isInAsyncLet
      require(await child, "async let", in: sim)
      let stepsBeforeHop = sim.timeline.stepCount
      require(await Visited().stepCount(of: sim) > stepsBeforeHop, "a hop to an actor", in: sim)
    }
  }

  private static let mainActor: CaptureProbe = CaptureProbe(subject: "The main actor, step by step")
  {
    await firstFailure { sim in
      let first = Task { @MainActor in sim.timeline.stepCount }
      let second = Task { @MainActor in sim.timeline.stepCount }
      require(await first.value < second.value, "a task on the main actor", in: sim)
    }
  }

  private static let sleeps: CaptureProbe = CaptureProbe(
    subject: "Task.sleep and the standard clocks"
  ) {
    if let problem = SleepHooks.install() { return problem }
    return await firstFailure { sim in
      let start = (continuous: ContinuousClock.now, suspending: SuspendingClock().now)
      try await Task.sleep(nanoseconds: 1_000_000_000)
      try await Task.sleep(for: .seconds(1), tolerance: .seconds(1))
      try await Task.sleep(until: start.suspending + .seconds(3), clock: .suspending)
      try await ContinuousClock().sleep(until: start.continuous + .seconds(4))
      require(sim.elapsed == .seconds(4), "Task.sleep", in: sim)
      require(.now - start.continuous == .seconds(4), "ContinuousClock", in: sim)
    }
  }

  private static let portableSleeps: CaptureProbe = CaptureProbe(
    subject: sleeps.subject,
    findProblem: {
      await RealSleeps.learn()
      return await sleeps.findProblem()
    }, makeDo: { RealSleeps.stopCapturing(because: $0) })

  private static let dispatch: CaptureProbe = CaptureProbe(subject: "Queues and dates") {
    await firstFailure { sim in
      await sim.advance(by: .seconds(2))
      require(Date().timeIntervalSinceReferenceDate == 2, "Date()", in: sim)
      let isCaptured = await withUnsafeContinuation { continuation in
        DispatchQueue.global().async { continuation.resume(returning: sim.timeline.isCurrent) }
      }
      require(isCaptured, "a Dispatch queue", in: sim)

      // Only a search that switches inside steps depends on this.
      Visibility.note(PointProbe().look())
    }
  }

  private static let delayedBlocks: CaptureProbe = CaptureProbe(
    subject: "Refusing asyncAfter",
    findProblem: {
      let refusal = await firstFailure { _ in DispatchQueue.global().asyncAfter(deadline: .now()) {}
      }
      return refusal == nil
        ? "a call of `asyncAfter` is not seen, and so cannot fail its run." : nil
    }, makeDo: { writeToStandardError("warning: Stillwater: In this process, \($0)\n") })

  private static func firstFailure(of code: @escaping @Sendable (Simulation) async throws -> Void)
    async -> String?
  {
    let settings = RunSettings(
      location: SourceLine(fileID: #fileID, filePath: #filePath, line: #line), leftovers: .fail,
      stepLimit: 1_000, watchdogLimit: .seconds(60), reportLateUse: { _ in })
    settings.scope = .probe
    var conditions = RunConditions()
    conditions.trail = Trail()
    let run = await Body(settings: settings, code: code).run(
      under: Replay(), conditions, for: .search)
    return run.findings.first?.message
  }

  private static func require(_ holds: Bool, _ what: String, in sim: Simulation) {
    guard !holds || !sim.timeline.isCurrent else { return }
    sim.timeline.fail(Finding(.escaped, "\(what) got past the simulation."))
  }

  private actor Visited {
    func stepCount(of sim: Simulation) -> Int { sim.timeline.stepCount }
  }
}
