#if os(Linux)
  import CInterpose
  import StillwaterKernel

  /// The thread of an event loop that a run has borrowed. It is one step, as a `SimulatedThread` is.
  ///
  /// Its frames are the process's and are never dropped. It can be given back only while it is in the
  /// `epoll_wait` at which it was borrowed.
  final class LentThread: ThreadWork, Reportable {
    let poll: EventPoll
    private(set) var isBack: Bool = false

    private let number: Int
    private let worker: Worker = Worker()

    init(number: Int, in run: Run) {
      self.number = number
      poll = EventPoll(named: "an epoll", in: run)
      worker.loan = .atRest
    }

    var name: String? { "shared event loop \(number)" }

    private var run: Run { poll.run }

    func post() {
      let agent: Agent = run.scheduler.spawn(self)
      run.scheduler.postThread(agent)
      run.parking.add(Parking.ParkedStep(agent: agent, worker: worker, frame: nil))
    }

    /// Runs on the thread itself. It returns with capture on, unless the loan has ended already.
    func perform() {
      stillwater_set_lent(true)
      worker.attach()
      worker.sleepInStep()
      guard !worker.isAbandoned else { return giveBack() }
      begin(on: worker, in: run)
    }

    /// Performs the `epoll_wait` at which the thread may be given back.
    func rest(in wait: () -> StillwaterCallResult) -> StillwaterCallResult {
      worker.loan = .atRest
      let result: StillwaterCallResult = wait()
      worker.loan = .busy
      guard worker.isAbandoned else { return result }
      giveBack()
      return STILLWATER_LOAN_ENDED
    }

    private func giveBack() {
      for case let timer as TimerFile in poll.members { timer.handBack() }
      stillwater_set_driven_run(nil)
      stillwater_set_points(nil)
      stillwater_set_watch(false, false)
      stillwater_set_lent(false)
      isBack = true
      worker.noteStackIsEmpty()
    }
  }
#endif
