#if !INTERPOSED
  import CInterpose
  import Dispatch
  import Foundation
  import Synchronization

  /// What a complete search must add about this way of capturing.
  let modeCaveat: String = " Without interposition, the main actor's waiting work is one step."

  /// Says when a run's code may execute on real threads: while the run's own thread is waiting.
  @available(Stillwater 1, *)
  final class MainGate: Sendable {
    private let isOpen: Atomic<Bool> = Atomic(false)

    func open(during body: () -> Void) {
      isOpen.store(true, ordering: .releasing)
      body()
      isOpen.store(false, ordering: .releasing)
    }

    /// Returns false if the run ends first. On the main queue the gate is open already.
    func waitUntilOpen(in run: Run) -> Bool {
      while !isOpen.load(ordering: .acquiring) && !run.hasEnded {
        usleep(100)
      }
      return !run.hasEnded
    }
  }

  /// What a run knows about work of its own that is on real threads.
  @available(Stillwater 1, *)
  struct RealWorld {
    let gate: MainGate = MainGate()
    /// Tasks that have gone to the main actor, or to a real actor's mailbox.
    var away: [TaskStep] = []
    var window: MainWindow?
    /// The run's step count when the main queue last ran.
    var flushedAt: Int = 0
  }

  /// The step in which the real main queue runs what the run has put on it.
  @available(Stillwater 1, *)
  final class MainWindow: Step {
    override func perform() {
      run.realWorld.window = nil
      run.realWorld.flushedAt = run.stepCount
      stillwater_end_capture()
      run.letMainQueueRun()
    }

    override var name: String? { "main actor" }
    override var place: Place { run.realWorld.away.first?.place ?? .unknown }
  }

  // Work for the main actor cannot be captured here. So a run holds the real main queue, and lets it
  // go only while the run's own thread waits: the two never run at once, and their order repeats.
  @available(Stillwater 1, *)
  extension Run {
    /// A loop that polls for main-actor work is never idle, so the main queue also runs this often.
    private static let stepsBetweenWindows: Int = 100
    private static let lateWakeLimit: DispatchTimeInterval = .milliseconds(100)

    /// Called when a task's step has ended with the task neither suspended nor handed to us.
    func noticeDeparture(of task: TaskStep) {
      task.hasUsedOwnExecutor = true
      realWorld.away.append(task)
      let window: MainWindow = realWorld.window ?? MainWindow(continuing: task)
      window.isObserving = window.isObserving && task.isObserving
      if realWorld.window == nil { post(window) }
      realWorld.window = window
    }

    func catchUpWithRealWorld() {
      guard !isOver else { return }
      if stepCount - realWorld.flushedAt > Self.stepsBetweenWindows {
        _ = flushRealWorld()
      } else if shift?.mainQueueLease.isHeld != true {
        // Whether it is held depends on other tests, so this must not change the schedule.
        flush()
      }
      if !inbox.isEmpty { deliver(inbox.take { (arrival: Arrival) in arrival.cause == .expected }) }
    }

    /// Any step may have started a task on the main actor. Returns false if none has run since.
    func flushRealWorld() -> Bool {
      guard realWorld.flushedAt != stepCount else { return false }
      realWorld.flushedAt = stepCount
      flush()
      return true
    }

    /// Gives a real queue a moment, so that waiting for one reads as an escape, not as a deadlock.
    func awaitLateWake() -> Bool {
      guard isPatient else { return false }
      let limit: DispatchTime = .now() + Self.lateWakeLimit
      while inbox.isEmpty && DispatchTime.now() < limit {
        inbox.wait(atMost: .milliseconds(1))
        flush()
      }
      return !inbox.isEmpty || hasBodyReturned || ready.count > 0
    }

    private func flush() {
      currentStep = MainWindow(bookkeepingIn: self)
      letMainQueueRun()
      currentStep = nil
      heartbeat.enter(.scheduler)
    }

    fileprivate func letMainQueueRun() {
      guard let lease: MainQueueLease = shift?.mainQueueLease else { return }
      heartbeat.enter(.realCounterpart)
      realWorld.gate.open {
        repeat {
          lease.acquire(when: MainQuiet().isReached)
        } while !heartbeat.isSeized && realWorld.away.contains(where: isStillAway)
      }
      if heartbeat.isSeized { lease.release() }
      heartbeat.enter(.userCode)
      // An `async let` is freed as soon as its parent goes on, so this cannot wait.
      for task: TaskStep in realWorld.away
      where !task.isRetired && stillwater_task_is_finished(task.task) {
        withCapture { task.retire() }
      }
      realWorld.away = []
    }

    private func isStillAway(_ task: TaskStep) -> Bool {
      !task.isRetired && !task.isPosted && stillwater_task_is_runnable(task.task)
        && !inbox.holds(task)
    }
  }
#endif
