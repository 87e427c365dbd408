import Dispatch
import Foundation
import Synchronization

/// Ctrl-C, and the signals with which a CI system or a closed terminal ends a job.
enum Interruption {
  private struct State {
    var sources: [any DispatchSourceSignal] = []
    /// `nil` once the command has begun to end by itself.
    var response: (@Sendable () -> Command.Status)?
  }

  /// A signal keeps this locked until the process has ended.
  private static let state: Mutex<State> = Mutex(State())

  /// From now on, a signal calls `respond` and ends the command.
  static func onSignal(_ respond: @escaping @Sendable () -> Command.Status) {
    state.withLock { state in
      state.response = respond
      guard state.sources.isEmpty else { return }
      state.sources = [SIGINT, SIGTERM, SIGHUP].map { number in
        // A signal that was ignored would stay so in every program that the command starts.
        signal(number) { _ in }
        let source = DispatchSource.makeSignalSource(
          signal: number, queue: DispatchQueue(label: "signal"))
        source.setEventHandler {
          Self.state.withLock { if let respond = $0.response { Command.end(with: respond()) } }
        }
        source.activate()
        return source
      }
    }
  }

  /// Never returns if an interruption is ending the command, and keeps any later one from doing so.
  static func giveWay() {
    state.withLock { $0.response = nil }
  }
}
