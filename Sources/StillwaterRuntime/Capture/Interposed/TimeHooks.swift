#if INTERPOSED
  import CInterpose

  extension StillwaterTimeHooks {
    static var all: StillwaterTimeHooks {
      StillwaterTimeHooks { run, nanoseconds, caller in
        blockingHook(in: run) {
          $0.model(ThreadSleepModel.self).sleep(nanoseconds: nanoseconds, calledFrom: caller)
        }
      }
    }
  }
#endif
