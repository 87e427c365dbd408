import CInterpose
import Foundation
import StillwaterKernel
import Synchronization

/// Says what is known of the run that a crash came from, before Swift prints its backtrace.
///
/// The thread that crashed may be inside the allocator, so the watchdog's thread does the work.
@available(Stillwater 1, *)
enum CrashReporter {
  private struct Crash: @unchecked Sendable {
    let trap: StillwaterTrap
    let run: Run?
    let isOnTimeline: Bool
  }

  /// In milliseconds. That thread may need a lock which the crashed one holds.
  private static let patience: Int = 20_000
  private static let pending: Mutex<Crash?> = Mutex(nil)
  private static let isDone: Atomic<Bool> = Atomic(false)

  /// From the signal handler.
  static func report(_ trap: StillwaterTrap) {
    let driven = stillwater_driven_run().map(Run.at)
    let run =
      driven ?? Timeline.served.get()?.run
      ?? stillwater_current_task().flatMap(SimulatedTask.of)?.run
    pending.withLock { $0 = $0 ?? Crash(trap: trap, run: run, isOnTimeline: driven != nil) }
    for _ in 0..<patience where !isDone.load(ordering: .acquiring) { usleep(1_000) }
  }

  /// From the watchdog. `waiting` gives the runs that wait for real work.
  static func printPending(suspecting waiting: () -> [Run]) {
    guard !isDone.load(ordering: .relaxed), let crash = pending.withLock({ $0 }) else { return }
    defer { isDone.store(true, ordering: .releasing) }
    guard let run = crash.run else {
      for run in waiting() {
        printToken(of: run, "This schedule was waiting for real work when the process crashed.")
      }
      return
    }
    if run.settings.reportCrash == nil { printToken(of: run, "This schedule crashed the process.") }
    let finding: Finding = .trapped(
      crash.trap, in: crash.isOnTimeline ? run.scheduler.current : nil)
    var report = Report(finding.following(run.journal.findings), of: run.settings)
    report.takeTrace(from: Execution(run))
    let time = formatTime(run.timeline.elapsed)
    report.history =
      "It was run \(run.number), after \(counted(run.ending.summary.stepCount, "step")), at \(time)."
    if let reportCrash = run.settings.reportCrash {
      report.token = Execution(run).token(for: nil).description
      reportCrash(report)
    }
    writeToStandardError(report.details.joined(separator: "\n") + "\n")
  }

  private static func printToken(of run: Run, _ headline: String) {
    let replay = replayLine(
      for: Execution(run).token(for: nil).description, callName: run.settings.callNameInReport
    )
    writeToStandardError("\(run.settings.location): \(headline)\n\(replay)\n")
  }
}
