import CInterpose
import Foundation
import StillwaterSearch

/// Prints the token of a schedule that crashes the process, and then lets Swift print its backtrace.
@available(Stillwater 1, *)
enum CrashReporter {
  private static let signals: [Int32] = [SIGILL, SIGTRAP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE]
  nonisolated(unsafe) private static var previousActions: [Int32: sigaction] = [:]

  /// Call once, before the first run.
  static func install() {
    for signal: Int32 in signals {
      var previous: sigaction = sigaction()
      sigaction(signal, nil, &previous)
      previousActions[signal] = previous
    }
    var action: sigaction = sigaction()
    action.sa_flags = SA_SIGINFO | SA_ONSTACK
    #if canImport(Darwin)
      action.__sigaction_u.__sa_sigaction = { signal, _, _ in CrashReporter.handle(signal) }
    #else
      action.__sigaction_handler.sa_sigaction = { signal, _, _ in CrashReporter.handle(signal) }
    #endif
    for signal: Int32 in signals {
      sigaction(signal, &action, nil)
    }
  }

  /// A signal handler should not allocate, but the process is lost anyway, and a trap in the user's
  /// code does not happen inside the allocator.
  private static func handle(_ signal: Int32) {
    var previous: sigaction = previousActions[signal] ?? sigaction()
    sigaction(signal, &previous, nil)
    // Dispatch traps in calls that are forwarded to it, with capture paused.
    if let run: Run = stillwater_driven_run().map(Run.at) ?? Capture.currentRun {
      stillwater_swap_run(nil)
      let token: Token = run.summary.token
      writeToStandardError(
        """

        \(run.settings.location): This schedule crashed the process.
        \(replayLine(for: token.description, isOfWholeTest: run.settings.scope != .closure))

        """)
    }
    // A fault happens again when this returns. Any other signal must be sent again.
    if signal == SIGABRT || signal == SIGTRAP { raise(signal) }
  }
}
