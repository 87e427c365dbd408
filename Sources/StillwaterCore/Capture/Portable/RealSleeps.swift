#if !INTERPOSED
  import CInterpose
  import Synchronization

  /// Recognizes a task that is in `Task.sleep`, by where it will go on. Such a sleep is real.
  @available(Stillwater 1, *)
  enum RealSleeps {
    private static let resumeAddresses: Mutex<[UInt]> = Mutex([])

    static func isSleeping(_ task: UnsafeMutableRawPointer) -> Bool {
      guard !stillwater_task_is_runnable(task) else { return false }
      let address: UInt = stillwater_task_resume_address(task)
      return resumeAddresses.withLock { (addresses: inout [UInt]) in addresses.contains(address) }
    }

    /// Starts each form of sleep, and looks.
    static func learn(in sim: Simulation) async {
      let sleepers: [Task<Void, any Error>] = [
        Task { try await Task.sleep(nanoseconds: 600_000_000_000) },
        Task { try await ContinuousClock().sleep(for: .seconds(600)) },
        Task { try await SuspendingClock().sleep(for: .seconds(600)) },
      ]
      await sim.settle()
      let found: [UInt] = sleepers.map { (sleeper: Task<Void, any Error>) in
        stillwater_task_resume_address(unsafeBitCast(sleeper, to: UnsafeMutableRawPointer.self))
      }
      for sleeper: Task<Void, any Error> in sleepers {
        sleeper.cancel()
        _ = await sleeper.result
      }
      resumeAddresses.withLock { (addresses: inout [UInt]) in addresses = found }
    }
  }
#endif
