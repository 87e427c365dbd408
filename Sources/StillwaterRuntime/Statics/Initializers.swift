import StillwaterKernel
import StillwaterSearch

/// Decides whose the work is that a static's initializer starts in a run.
///
/// A fresh static is initialized again in the next run, so its initializer is ordinary code, and what it
/// starts is the run's. Any other static is initialized once, and what it starts is the process's.
@available(Stillwater 1, *)
package struct Initializers {
  let run: Run

  /// Returns whether the static that `once` guards is fresh.
  package func enter(_ once: UnsafeMutableRawPointer) -> Bool {
    count(once, by: 1)
  }

  package func leave(_ once: UnsafeMutableRawPointer) -> Bool { count(once, by: -1) }

  private func count(_ once: UnsafeMutableRawPointer, by change: Int16) -> Bool {
    let isFresh = run.settings.hasFreshStatics && StaticTable.shared.holds(token: once)
    guard !run.heartbeat.isSeized else { return isFresh }
    guard isFresh else {
      run.process.countInitializers(by: Int(change))
      return false
    }
    run.scheduler.current?.staticScopeDepth += change
    run.hostsIfUsed?.statics?.noteFirstUse(ofStaticWith: once)
    // Which agent gets here first is part of the schedule, so no search may take this stretch for private.
    run.announce(.send(.address(UInt(bitPattern: once))))
    run.scheduler.events.detail(.unknownUse)
    return true
  }
}
