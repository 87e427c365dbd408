#if INTERPOSED
  import CInterpose

  extension StillwaterTimeHooks {
    static var all: StillwaterTimeHooks {
      StillwaterTimeHooks(
        sleep: { run, nanoseconds, caller in
          blockingHook(in: run) {
            $0.model(ThreadSleepModel.self).sleep(nanoseconds: nanoseconds, calledFrom: caller)
          }
        },
        readProcessorTime: { Run.at($0).model(ProcessorClock.self).read() })
    }
  }
#endif
