#if INTERPOSED
  import CInterpose

  extension StillwaterLockHooks {
    static var all: StillwaterLockHooks {
      StillwaterLockHooks(
        lock: { LockCalls(in: $0, points: $1).lock($2) },
        unlocked: { LockCalls(in: $0, points: $1).unlocked($2, isMutex: $3, mayInterrupt: $4) },
        renewed: { LockCalls(in: $0, points: $1).renewed($2) },
        mutexCall: { LockCalls(in: $0, points: $1).mutexCall(from: $2.pointee) },
        mutexMissed: { Run.at($0).model(LockModel.self).mutexMissed($1, by: $2, waits: $3) },
        optimizedMutex: { Visibility.noteOptimizedCode(at: $0) },
        waitForLock: {
          Run.at($0).model(LockWaits.self).waitForLock(OwnerWord(address: $1), until: $2)
        },
        waitForCondition: { run, condition, time, callers in
          blockingHook(in: run) {
            $0.model(ConditionModel.self).wait(for: condition, until: time, from: callers.pointee)
          }
        },
        signalCondition: {
          Run.at($0).model(ConditionModel.self).signal($1, wakesAll: $2, from: $3.pointee)
        },
        waitForSemaphore: { run, call in
          blockingHook(in: run) { $0.model(PosixSemaphoreModel.self).wait(call.pointee) }
        },
        semaphorePosted: {
          Run.at($0).model(PosixSemaphoreModel.self).didPost($1, from: $2.pointee)
        },
        waitAtBarrier: { run, barrier, count, callers in
          blockingHook(in: run) {
            $0.model(BarrierModel.self).wait(at: barrier, for: Int(count), from: callers.pointee)
          }
        },
        beginOnce: { run, once in
          blockingHook(in: run) { $0.model(OnceModel.self).begin(once) }
          return Toolchain.image(holding: UInt(bitPattern: once)) != nil
        },
        endOnce: { Run.at($0).model(OnceModel.self).end($1) },
        waitOnFutex: { run, call in
          guard FutexModel.takesWait(call.pointee, in: Run.at(run)) else { return .forward }
          return blockingHook(in: run) {
            $0.model(FutexModel.self).wait(call.pointee) ? .taken : .refused
          }
        },
        wakeFutex: { Int32(Run.at($0).modelIfUsed(FutexModel.self)?.wake($1.pointee) ?? 0) })
    }
  }
#endif
