#if !INTERPOSED
  import CInterpose

  /// Takes the jobs of simulated tasks from the global executor, and from actors' real mailboxes.
  @available(Stillwater 1, *)
  enum GlobalExecutorHook {
    /// The executor that simulated tasks appear to run on. That makes the runtime hand over a
    /// `Task.yield()`, and enqueue a hop to an actor where it would have entered it in the call.
    private final class TimelineExecutor: TaskExecutor {
      static let shared: TimelineExecutor = TimelineExecutor()

      func enqueue(_ job: UnownedJob) {
        _ = take(unsafeBitCast(job, to: UnsafeMutableRawPointer.self), isYield: true)
      }
    }

    /// Returns false if the runtime has no such hook.
    static func install() -> Bool {
      stillwater_hook_global_executor { job in
        guard let actor = stillwater_drain_job_actor(job) else {
          return GlobalExecutorHook.take(job, isYield: false)
        }
        return GlobalExecutorHook.takeMailbox(of: actor, drain: job)
      }
    }

    /// Runs a job of a task that is on no actor.
    static func run(_ job: UnsafeMutableRawPointer) {
      let executor = TimelineExecutor.shared.asUnownedTaskExecutor()
      unsafeBitCast(job, to: UnownedJob.self).runSynchronously(on: executor)
    }

    private static func take(_ job: UnsafeMutableRawPointer, isYield: Bool) -> Bool {
      guard let address = stillwater_job_task(job),
        let run = Membership.owner(of: address)
      else { return false }
      JobDelivery(to: run).deliver(address) { task in
        // Every async call asks for the generic executor, which ours is not. That is no suspension.
        if task.isInOwnStep && task.agent.lane == nil && !isYield && job == address
          && task.isWithRuntime
        {
          task.goOn()
        } else {
          task.post(job, isOnMain: false)
        }
      }
      return true
    }

    /// Moves an actor's jobs from its real mailbox to its lane, if they are all simulated tasks.
    private static func takeMailbox(
      of actor: UnsafeMutableRawPointer, drain: UnsafeMutableRawPointer
    ) -> Bool {
      guard let newest = stillwater_mailbox_newest(actor) else { return false }
      var tasks: [(address: UnsafeMutableRawPointer, run: Run)] = []
      for job in sequence(first: newest, next: stillwater_mailbox_older) {
        guard stillwater_job_task(job) == job, let run = Membership.owner(of: job) else {
          return false
        }
        tasks.append((job, run))
      }
      guard stillwater_mailbox_take(actor, newest) else { return false }

      let target = StillwaterExecutor(identity: actor, implementation: 0)
      // With nothing to drain, this only makes the actor idle again.
      withoutCapture { stillwater_run_job(drain, .generic) }
      tasks.reverse()
      tasks.sort { stillwater_job_priority($0.address) > stillwater_job_priority($1.address) }
      for (address, run) in tasks {
        JobDelivery(to: run).deliver(address, isExpected: true) { JobDelivery.post($0, to: target) }
      }
      return true
    }
  }
#endif
