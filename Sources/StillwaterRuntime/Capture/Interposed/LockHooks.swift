#if INTERPOSED
  import CInterpose

  @available(Stillwater 1, *)
  extension StillwaterLockHooks {
    static var all: StillwaterLockHooks {
      StillwaterLockHooks(
        lock: { LockCalls(in: $0, points: $1).lock($2) },
        unlocked: { LockCalls(in: $0, points: $1).unlocked($2, isMutex: $3, mayInterrupt: $4) },
        renewed: { LockCalls(in: $0, points: $1).renewed($2) },
        mutexCall: { LockCalls(in: $0, points: $1).mutexCall(from: $2) },
        mutexMissed: { LockPoints(run: Run.at($0)).mutexMissed($1, by: $2, waits: $3) },
        optimizedMutex: { Visibility.noteOptimizedCode(at: $0) },
        waitForLock: { Run.at($0).locks.waitForLibraryLock(OwnerWord(address: $1), until: $2) })
    }
  }
#endif
