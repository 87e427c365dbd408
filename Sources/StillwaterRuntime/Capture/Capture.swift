import CInterpose
import StillwaterKernel

#if INTERPOSED
  typealias Capture = InterposedCapture
#else
  @available(Stillwater 1, *)
  typealias Capture = PortableCapture
#endif

/// A way of getting the user's work away from the real runtime and onto a timeline.
///
/// This is all that the rest of the engine knows about it. Each run has an instance.
@available(Stillwater 1, *)
protocol CaptureBackend: AnyObject {
  /// Whether Dispatch and the system's clocks are captured, as well as tasks and their sleeps.
  static var controlsDispatch: Bool { get }
  /// Whether locks, variables and the other points inside synchronous code are captured.
  static var seesInsideSteps: Bool { get }
  /// What a search that calls itself complete must add.
  static var coverageCaveat: String? { get }
  /// What every pass must add.
  static var uncontrolledWork: String? { get }
  /// What this process lacks, and can do without. Read it after the start-up check's run.
  static var warnings: [String] { get }
  /// What to add to a report when real work may be the cause.
  static var realWorkAdvice: [String] { get }
  /// What the main actor's executor is to a run's code.
  static var mainExecutor: StillwaterExecutor { get }

  /// Called once in each process. Returns what is wrong, if capture cannot work.
  static func install() -> String?

  /// The run whose code is calling.
  static var currentRun: Run? { get }
  /// Runs `body` against the real runtime, also from inside a step.
  static func suspend(during body: () -> Void)
  /// The simulated task at `address`, even if it has started unseen. Call it on the timeline.
  static func findTask(_ address: UnsafeMutableRawPointer) -> SimulatedTask?
  /// The key of the first task-local value that `read` asks for, if such a value can be lent.
  static func keyOfTaskLocal(readBy read: () -> Void) -> UnsafeMutableRawPointer?

  /// Set once, as the run is made.
  var run: Run! { get set }

  /// Whether the caller is the run's code. It is safe on any thread.
  var isCurrent: Bool { get }
  /// Makes the tasks that `work` starts part of the run.
  func adoptTasks(startedBy work: () -> Void)
  /// Performs a step. The caller has captured the thread.
  func perform(_ work: any Work)
  /// Runs one of a task's jobs, in that task's step.
  func run(_ job: UnsafeMutableRawPointer, of task: SimulatedTask, on lane: Lane?)

  /// A task's step has ended with the task neither suspended nor handed over: it is on its way to a
  /// real thread.
  func noteTaskWentAway(_ task: SimulatedTask)
  /// Before each pick: waits for any of the run's work that is on a real thread and must not be left.
  func catchUp()
  /// Before the timeline counts as idle: lets unseen work run. Returns false if there can be none.
  func flush() -> Bool
  /// Before a deadlock is reported: a last look. Returns whether the run has moved or ended.
  func awaitLateWake() -> Bool
}

/// Runs `body` against the real runtime, also from inside a step.
@available(Stillwater 1, *)
package func withoutCapture(_ body: () -> Void) {
  Capture.suspend(during: body)
}
