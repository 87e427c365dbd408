import StillwaterKernel

/// One run's view of a family of primitives, such as semaphores.
///
/// A model turns captured calls into operations on the kernel's resources. It does not know how they
/// were captured. A run makes it at its first use, and asks it only what is declared here.
@available(Stillwater 1, *)
protocol Model: AnyObject {
  init(run: Run)

  /// Work that only this model knows of, and that has not begun. It is a leak if the run ends.
  var neverRan: [Party] { get }

  /// What to add to the report of a deadlock or leak.
  var stallAdvice: String? { get }

  /// Whether `stallAdvice` says all there is to say about why `agent` waits.
  func explainsWait(of agent: Agent) -> Bool

  /// Before each pick, while any step is parked: a look at state that changes with no captured call.
  func reviewParkedSteps()

  /// Before the current step parks, and the scheduler looks for a cycle of waits.
  func stepWillPark()

  /// Before the verdict: a last chance to add to it.
  func reviewVerdict()
  /// In a step after the verdict: lets go of the user's work that has not begun, without running it.
  func dropPendingWork()
  /// After the last step, however the run has ended.
  func runDidEnd()

  /// Gives the real runtime whatever belongs to the process, for it to go on there.
  func handBackProcessWork()

  /// A chance to give back what other tests may need, when the run ends with unfinished work.
  func runWillFreeze()

  /// Wakes whoever waits for something that a real thread has done. Returns whether it woke any.
  func noticeRealThreads() -> Bool
  /// The same for what the run's own code may have done with no captured call, as `fwrite` does.
  func noticeUnseenChanges() -> Bool

  /// Before a `sim.outside` starts.
  func realWorkWillBegin()
  /// When a wind-down is idle. Returns whether that has made any work ready.
  func helpWindDown() -> Bool
}

@available(Stillwater 1, *)
extension Model {
  var neverRan: [Party] { [] }
  var stallAdvice: String? { nil }
  func explainsWait(of agent: Agent) -> Bool { false }
  func reviewParkedSteps() {}
  func stepWillPark() {}
  func reviewVerdict() {}
  func dropPendingWork() {}
  func runDidEnd() {}
  func handBackProcessWork() {}
  func runWillFreeze() {}
  func noticeRealThreads() -> Bool { false }
  func noticeUnseenChanges() -> Bool { false }
  func realWorkWillBegin() {}
  func helpWindDown() -> Bool { false }
}
