import CInterpose
import StillwaterRuntime

extension StillwaterTimeHooks {
  static var all: StillwaterTimeHooks {
    StillwaterTimeHooks(
      sleep: { run, nanoseconds, caller in
        blockingHook(in: run) {
          $0.model(ThreadSleepModel.self).sleep(nanoseconds: nanoseconds, calledFrom: caller)
        }
      },
      readProcessorTime: { RunHandle(at: $0).model(ProcessorClock.self).read() })
  }
}
