#if INTERPOSED
  import CInterpose
  import Glibc
  import StillwaterKernel
  import Synchronization

  /// Capture by defining the runtime's, Dispatch's and the C library's symbols ourselves.
  final class InterposedCapture: CaptureBackend {
    static let controlsDispatch: Bool = true
    static let seesInsideSteps: Bool = true
    static let uncontrolledWork: String? = nil
    static let coverageCaveat: String? = nil
    static let realWorkAdvice: [String] = []
    static var mainExecutor: StillwaterExecutor {
      StillwaterExecutor(MainActor.sharedUnownedExecutor)
    }

    static var warnings: [String] {
      let unknownHashing =
        "The order of a Set differs in each process, so a token may not replay in another."
      return Visibility.caveats + (isHashingFixed ? [] : [unknownHashing])
    }

    /// How long a real thread has to give up a lock, before a wait for it counts as a deadlock.
    private static let patienceWithRealLocks: Duration = .milliseconds(100)

    /// The constant is SipHash-1-3 of no bytes, with a key of zeros.
    private static var isHashingFixed: Bool {
      UInt(bitPattern: Hasher().finalize()) == 0xd1fb_a762_150c_532c
    }

    /// Swift 6.3's `Mutex` is one word that holds its owner's thread id. A later one only counts.
    private static var doesMutexNameItsOwner: Bool {
      let mutex = Mutex(())
      return mutex.withLock { _ in
        withUnsafeBytes(of: mutex) { $0.load(as: Int32.self) } == stillwater_thread_id()
      }
    }

    unowned(unsafe) var run: Run!
    private var awayTasks: AwayTasks?

    static func install() -> String? {
      guard stillwater_adopt_mutex(doesMutexNameItsOwner) else {
        return "a wait for a `Mutex` cannot be captured."
      }
      SanitizerCode.locate()
      stillwater_install_task_hooks(.all)
      stillwater_install_lock_hooks(.all)
      stillwater_install_point_hooks(.all)
      stillwater_install_instrumentation_hooks(.all)
      return nil
    }

    static var currentRun: Run? { stillwater_current_run().map(Run.at) }

    static func suspend(during body: () -> Void) {
      let run = stillwater_swap_run(nil)
      body()
      stillwater_swap_run(run)
    }

    static func findTask(_ address: UnsafeMutableRawPointer) -> SimulatedTask? {
      SimulatedTask.of(address)
    }

    static func keyOfTaskLocal(readBy read: () -> Void) -> UnsafeMutableRawPointer? {
      stillwater_task_local_read_by(read)
    }

    var isCurrent: Bool { stillwater_current_run() == run.address }

    /// Every task that a captured thread creates passes a hook.
    func adoptTasks(startedBy work: () -> Void) {
      work()
    }

    func perform(_ work: any Work) {
      work.perform()
    }

    func run(_ job: UnsafeMutableRawPointer, of task: SimulatedTask, on lane: Lane?) {
      // Without the preference, the standard library's next hop would send the task to the real
      // mailbox, and the closure that it was called with would run there.
      if task.preference.identity != nil, let lane, lane.kind == .actor {
        return stillwater_run_on_actor(job, lane.executor, task.preference)
      }
      stillwater_run_job(job, lane?.executor ?? .generic)
    }

    func noteTaskWentAway(_ task: SimulatedTask) {
      awayTasks = awayTasks ?? AwayTasks(run: run)
      awayTasks?.add(task)
    }

    func catchUp() {
      if stillwater_has_process_work() && run.scheduler.stepCount == 0 { run.process.awaitRest() }
      awayTasks?.awaitReturns()
    }

    /// Nothing that is ours runs unseen. What belongs to the process may, and may wake our work.
    func flush() -> Bool {
      if awayTasks?.awaitRealDrain() == true { return true }
      run.process.awaitRest()
      if run.models.contains(where: { $0.noticeUnseenChanges() }) { return true }
      return stillwater_has_process_threads() && run.outside.noticeRealThreads()
    }

    func awaitLateWake() -> Bool {
      let lock = run.purpose == .reduction ? nil : run.models.first { $0.stallCause == .realLock }
      let end = ContinuousClock.now + Self.patienceWithRealLocks
      while let lock, .now < end {
        if lock.noticeRealThreads() { return true }
        usleep(100)
      }
      guard run.outside.noticeRealThreads() else { return false }
      run.stop(with: .escaped(.signal, place: .unknown))
      return true
    }
  }
#endif
