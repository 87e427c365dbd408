#if INTERPOSED
  import CInterpose

  extension StillwaterTimeHooks {
    static var all: StillwaterTimeHooks {
      StillwaterTimeHooks { run, nanoseconds, caller in
        Run.at(run).model(ThreadSleepModel.self).sleep(nanoseconds: nanoseconds, calledFrom: caller)
      }
    }
  }
#endif
