#if INTERPOSED
  import CInterpose

  extension StillwaterLockHooks {
    static var all: StillwaterLockHooks {
      StillwaterLockHooks(
        waitForLock: { locks($0).waitForLock(owner: $1, until: $2) },
        waitForCondition: { locks($0).wait(for: $1, until: $2) },
        signalCondition: { locks($0).signal($1, wakesAll: $2) })
    }
  }

  private func locks(_ run: Run.Address) -> LockModel { Run.at(run).model(LockModel.self) }
#endif
