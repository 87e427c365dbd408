import StillwaterKernel

/// A machine of a run. It outlives its crashes: each start gives it a new `Boot`.
@available(Stillwater 1, *)
package final class Host: @unchecked Sendable {
  /// How a host stops.
  package enum Crash: Sendable {
    case kill
    case powerLoss
    /// The run is over, so nobody is left to notice.
    case endOfRun
  }

  /// The address by which hosts reach the test's own sockets. Theirs come before it.
  package static let addressOfTest: String = "127.1.0.254"
  package static let limit: Int = 250

  package let name: String
  /// Counts the run's hosts, from one.
  package let number: Int
  /// `nil` from a crash to the next start.
  package internal(set) var boot: Boot?
  /// Whether it has lost power, and so answers nothing, not even with a reset.
  package internal(set) var isOff: Bool = false
  /// What is added to its wall clock, in nanoseconds.
  package internal(set) var clockOffset: Int64 = 0
  /// The way in which the search may crash it, until its next start.
  var chance: CrashChance?
  var endOfPause: (alarm: Alarm, time: Int64)?
  /// What the calls of `run` that are under way do if it crashes, oldest first.
  package var callers: [(number: Int, giveUp: () -> Void)] = []

  init(named name: String, number: Int) {
    (self.name, self.number) = (name, number)
  }

  package var address: String { "127.1.0.\(number)" }
}

@available(Stillwater 1, *)
extension Boot {
  package var host: Host { unsafeDowncast(machine, to: Host.self) }
}

/// What the models are told about hosts.
@available(Stillwater 1, *)
package enum HostEvent {
  case added(Host)
  /// The boot's steps, tasks and timers are gone already. There is no boot if a host that was down has lost power.
  case crashed(Host, Boot?, Host.Crash)
  case restarted(Host)
}
