/// One run's view of a family of primitives, such as semaphores.
///
/// A model turns captured calls into operations on the kernel's resources. It does not know how they
/// were captured. A run makes it at its first use, and asks it only what is declared here.
@available(Stillwater 1, *)
package protocol Model: AnyObject {
  /// Whether it announces what each of its calls uses. If not, which is the default, a search takes all its
  /// calls to conflict with each other, and with those of every such model.
  static var announcesUses: Bool { get }

  init(run: RunHandle)

  /// Work that only this model knows of, and that has not begun. It is a leak if the run ends.
  var neverRan: [Party] { get }
  /// What to add to the report of a deadlock or leak.
  var stallAdvice: String? { get }
  /// What is special about the waits that are in this model now, if the run has stalled.
  var stallCause: StallCause? { get }

  /// Before each pick, while any step is parked: a look at state that changes with no captured call.
  func reviewParkedSteps()
  /// Wakes whoever waits for something that a real thread has done. Returns whether it woke any.
  func noticeRealThreads() -> Bool
  /// The same for what the run's own code may have done with no captured call, as `fwrite` does.
  func noticeUnseenChanges() -> Bool
  /// A `sim.outside` is about to start.
  func realWorkWillStart()
  /// The run has waited for such work, which may have changed anything real.
  func realWorkDidProgress()
  func hostsDidChange(_ event: HostEvent)
  /// In a step after the verdict: lets go of the user's work that has not begun, without running it.
  func dropPendingWork()
  /// After the last step, however the run has ended.
  func runDidEnd()
}

package enum StallCause {
  /// The model's `stallAdvice` says all there is to say.
  case explained
  /// A real thread may have been meant to end a wait, so the run is `.blocked` and not in a deadlock.
  case realSignal
  /// A real thread may hold for a moment what a step waits for, so the run looks again before it fails.
  case realLock
}

@available(Stillwater 1, *)
extension Model {
  package static var announcesUses: Bool { false }
  package var neverRan: [Party] { [] }
  package var stallAdvice: String? { nil }
  package var stallCause: StallCause? { nil }

  package func reviewParkedSteps() {}
  package func noticeRealThreads() -> Bool { false }
  package func noticeUnseenChanges() -> Bool { false }
  package func realWorkWillStart() {}
  package func realWorkDidProgress() {}
  package func hostsDidChange(_ event: HostEvent) {}
  package func dropPendingWork() {}
  package func runDidEnd() {}
}
