import StillwaterKernel
import StillwaterSearch

/// The faults that a test has allowed, and the run's budget for them.
@available(Stillwater 1, *)
package final class Faults: Model {
  /// See `Simulation.Faults`.
  package struct Kinds: OptionSet, Hashable, Sendable {
    package static let diskFull: Kinds = Kinds(rawValue: 1)
    package static let diskError: Kinds = Kinds(rawValue: 2)
    package static let connectionReset: Kinds = Kinds(rawValue: 4)
    package static let requestFailure: Kinds = Kinds(rawValue: 8)

    package let rawValue: Int

    package init(rawValue: Int) {
      self.rawValue = rawValue
    }
  }

  package static let announcesUses: Bool = true
  /// No run has more. With many, hardly any run would get far.
  private static let budget: Int = 3

  package var kinds: Kinds = [] {
    didSet { run.scheduler.events.detail(.unknownUse) }
  }
  private unowned(unsafe) let run: Run
  private var count: Int = 0

  package init(run handle: RunHandle) {
    run = handle.run
  }

  /// Lets the search decide whether a fault strikes the caller now. It spreads faults evenly over their `name`s.
  /// `deed` is what the report says of the caller.
  package func strikes(
    _ name: String, at location: SourceLine? = nil, deed: @autoclosure () -> String
  ) -> Bool {
    guard count < Self.budget, let agent = run.scheduler.current else { return false }
    // Who gets the last of the budget depends on who asks first.
    run.scheduler.events.detail(.touch(.system))
    guard
      run.heartbeat.holdingOffWatchdog({
        run.scheduler.picker.pickFault(StableID(name), for: agent)
      })
    else { return false }
    count += 1
    run.tracer?.noteFault(
      deed(), by: agent.who, at: location.map(Place.line) ?? .here, isForced: true)
    return true
  }
}
