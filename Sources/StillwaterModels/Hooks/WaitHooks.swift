import CInterpose
import StillwaterRuntime

extension StillwaterWaitHooks {
  static var all: StillwaterWaitHooks {
    StillwaterWaitHooks(
      waitForCondition: { run, condition, time, callers in
        blockingHook(in: run) {
          $0.model(ConditionModel.self).wait(for: condition, until: time, from: callers.pointee)
        }
      },
      signalCondition: {
        RunHandle(at: $0).model(ConditionModel.self).signal($1, wakesAll: $2, from: $3.pointee)
      },
      waitForSemaphore: { run, call in
        blockingHook(in: run) { $0.model(PosixSemaphoreModel.self).wait(call.pointee) }
      },
      semaphorePosted: {
        RunHandle(at: $0).model(PosixSemaphoreModel.self).didPost($1, from: $2.pointee)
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
      endOnce: { RunHandle(at: $0).model(OnceModel.self).end($1) },
      waitOnFutex: { run, call in
        guard FutexModel.takesWait(call.pointee, in: RunHandle(at: run)) else { return .forward }
        return blockingHook(in: run) {
          $0.model(FutexModel.self).wait(call.pointee) ? .taken : .refused
        }
      },
      wakeFutex: { Int32(RunHandle(at: $0).modelIfUsed(FutexModel.self)?.wake($1.pointee) ?? 0) })
  }
}
