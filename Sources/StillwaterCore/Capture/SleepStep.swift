import CInterpose

/// The timer of a `Task.sleep`. Its job resumes the sleeping task.
@available(Stillwater 1, *)
final class SleepStep: Step {
  private let sleeper: TaskStep
  private let job: UnsafeMutableRawPointer
  /// Set for a sleep with a tolerance, whose job is a timer source's handler.
  private let handler: (@convention(c) (UnsafeMutableRawPointer?) -> Void)?
  let deadline: Int64
  @exclusivity(unchecked) private(set) var hasFired: Bool = false

  init(
    of sleeper: TaskStep, until deadline: Int64, job: UnsafeMutableRawPointer,
    handler: (@convention(c) (UnsafeMutableRawPointer?) -> Void)? = nil
  ) {
    self.sleeper = sleeper
    self.deadline = sleeper.endOfSleep(until: deadline)
    self.job = job
    self.handler = handler
    super.init(continuing: sleeper)
  }

  func start() {
    sleeper.sleep = self
    run.setTimer(self, at: deadline)
  }

  /// A cancelled sleep's job runs too, since that is what frees it.
  func runTimerJob() {
    if let handler { handler(job) } else { stillwater_run_job(job, .generic) }
  }

  override func fire() {
    hasFired = true
    run.post(self)
  }

  /// The timer's job runs none of the user's code, so it needs no step of its own.
  override func fireAlone() {
    run.capture()
    perform()
    stillwater_end_capture()
  }

  override func perform() {
    if !isCancelled {
      sleeper.sleep = nil
      sleeper.isWakingFromSleep = true
    }
    runTimerJob()
    sleeper.isWakingFromSleep = false
  }

  override var owner: Step { sleeper }
}
