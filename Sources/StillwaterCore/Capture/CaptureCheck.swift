import CInterpose
import Dispatch
import Foundation
import StillwaterSearch
import Synchronization

/// Proves, once in each process, that capture works with this toolchain and this way of linking.
///
/// Without it, a change in the runtime could let tests run on real threads and pass by luck.
@available(Stillwater 1, *)
enum CaptureCheck {
  private static let isKnownGood: Atomic<Bool> = Atomic(false)
  private static let check: Task<String?, Never> = Task.detached(
    executorPreference: Stage.shared, operation: findProblem)

  /// Returns a finding if capture does not work. Call it on the stage.
  static func finding() async -> Finding? {
    if isKnownGood.load(ordering: .acquiring) { return nil }
    guard let problem: String = await check.value else {
      isKnownGood.store(true, ordering: .releasing)
      return nil
    }
    return Finding(
      .escaped, "Stillwater cannot control this process: \(problem)",
      advice: [
        """
        It leans on internals of the Swift runtime, and is tested with Swift 6.3.1 on x86_64 \
        Linux. See docs/architecture.md for how to check a new toolchain.
        """
      ])
  }

  @Sendable private static func findProblem() async -> String? {
    guard let task: UnsafeMutableRawPointer = stillwater_current_task(),
      stillwater_job_task(task) == task, stillwater_task_mark(task) == nil,
      stillwater_task_is_runnable(task), stillwater_task_has_executor_preference(task)
    else { return "the runtime's tasks are not laid out as expected." }
    if let problem: String = installCapture() { return problem }
    CrashReporter.install()

    let run: Run = Run(
      settings: RunSettings(
        location: SourceLine(fileID: #fileID, filePath: #filePath, line: #line), leftovers: .fail,
        limits: Simulation.Limits(watchdog: .seconds(60)), reportLateUse: { _ in }, body: probe),
      strategy: Replay([], isStrict: false), isTracing: false)
    await run.perform()
    return run.journal.findings.first?.message
  }

  private static func probe(_ sim: Simulation) async throws {
    func require(_ holds: Bool, _ what: String) {
      guard !holds || !sim.run.isCurrent else { return }
      sim.run.fail(Finding(.escaped, "\(what) got past the simulation."))
    }
    require(true, "a new task")
    await Task.yield()
    require(true, "Task.yield()")
    async let child: Bool = TaskStep.current?.isAsyncLet == true
    require(await child, "async let")
    let stepsBeforeHop: Int = sim.run.stepCount
    require(await Probe().stepCount(of: sim.run) > stepsBeforeHop, "a hop to an actor")

    #if INTERPOSED
      let start: Date = Date()
      require(start.timeIntervalSinceReferenceDate == 0, "Date()")
      try await Task.sleep(for: .seconds(1))
      try await Task.sleep(for: .seconds(1), tolerance: .seconds(1))
      require(sim.elapsed == .seconds(2) && Date() == start + 2, "Task.sleep")
      let isCaptured: Bool = await withUnsafeContinuation { continuation in
        DispatchQueue.global().async { continuation.resume(returning: sim.run.isCurrent) }
      }
      require(isCaptured, "a Dispatch queue")
    #else
      await MainActor.run { require(true, "the main actor") }
      await RealSleeps.learn(in: sim)
    #endif
  }

  private actor Probe {
    func stepCount(of run: Run) -> Int { run.stepCount }
  }
}
