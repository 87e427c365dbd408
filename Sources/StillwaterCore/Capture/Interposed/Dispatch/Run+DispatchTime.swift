#if INTERPOSED
  import CInterpose

  // Deadlines and sleeps, from Dispatch's terms to the timeline's.
  extension Run {
    /// The virtual instant that a `dispatch_time_t` names, or `Int64.max` for never.
    ///
    /// Its top two bits name the clock: `0x` uptime, `10` continuous, `11` negated wall time.
    func instant(of time: UInt64) -> Int64 {
      let valueBits: UInt64 = 0x3fff_ffff_ffff_ffff
      let wallTimeNow: UInt64 = UInt64.max - 1
      if time == UInt64.max { return Int64.max }
      if time == 0 || time == wallTimeNow { return now }
      let instant: Int64
      if time >= 0xc000_0000_0000_0000 {
        instant = -Int64(bitPattern: time) - stillwater_wall_time_at_start
      } else if time >= 0x8000_0000_0000_0000 {
        instant = Int64(bitPattern: time & valueBits) - stillwater_uptime_at_start
      } else {
        instant = Int64(bitPattern: time) - stillwater_uptime_at_start
      }
      return instant > Self.endOfTime ? Int64.max : instant
    }

    func startSleep(until time: UInt64, job: UnsafeMutableRawPointer) {
      let deadline: Int64 = instant(of: time)
      if let sleeper: TaskStep = TaskStep.current {
        return SleepStep(of: sleeper, until: deadline, job: job).start()
      }
      let timer: ClosureStep = ClosureStep(in: self, name: "timer", place: .unknown) {
        stillwater_run_job(job, .generic)
      }
      setTimer(timer, at: deadline)
    }

    func sleepThread(nanoseconds: Int64) {
      guard let currentStep else { return }
      // `Thread.sleep` truncates a `Double`, and so asks for a nanosecond less than was meant.
      let isTruncated: Bool = nanoseconds % 1_000 == 999
      let deadline: Int64 = deadline(after: isTruncated ? nanoseconds + 1 : nanoseconds)
      let waiter: Waiter = Waiter(for: currentStep, reason: .sleep)
      _ = park(waiter, until: deadline < Self.endOfTime ? deadline : Int64.max) {}
    }
  }
#endif
