#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Swift hides these functions, so the tests look them up as the linker does for C.
  private func function<Function>(_ name: String, as _: Function.Type) -> Function {
    unsafeBitCast(dlsym(dlopen(nil, RTLD_NOW), name), to: Function.self)
  }

  private func instant(secondsAhead: Int) -> timespec {
    var time = timespec()
    clock_gettime(CLOCK_MONOTONIC, &time)
    time.tv_sec += secondsAhead
    return time
  }

  @Suite struct CallsFromCTests {
    private typealias Pointer = UnsafeMutableRawPointer

    @Test func aFunctionOnAQueueIsOnTheTimeline() async {
      typealias Work = @convention(c) (Pointer) -> Void
      typealias Create = @convention(c) (Pointer?, Pointer?) -> Pointer
      typealias Submit = @convention(c) (Pointer, Pointer, Work) -> Void
      await explore(runs: 10) { sim in
        let log = Log<Duration>()
        let queue = function("dispatch_queue_create", as: Create.self)(nil, nil)
        function("dispatch_async_f", as: Submit.self)(queue, Unmanaged.passRetained(log).toOpaque())
        {
          sleep(60)
          Unmanaged<Log<Duration>>.fromOpaque($0).takeRetainedValue().add(
            Simulation.current.elapsed)
        }
        await sim.advance(by: .seconds(60))
        #expect(log.entries == [.seconds(60)])
      }
    }

    @Test func anAbsoluteSleepIsOnTheTimeline() async {
      await simulate { sim in
        var end = instant(secondsAhead: 60)
        #expect(clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &end, nil) == 0)
        #expect(sim.elapsed == .seconds(60))
      }
    }

    @Test func aWaitByAClockIsOnTheTimeline() async {
      typealias Wait = @convention(c) (Pointer, Pointer, clockid_t, Pointer) -> Int32
      await simulate { sim in
        var (condition, mutex, end) = (
          pthread_cond_t(), pthread_mutex_t(), instant(secondsAhead: 60)
        )
        withUnsafeMutablePointer(to: &mutex) { mutex in
          pthread_mutex_lock(mutex)
          let wait = function("pthread_cond_clockwait", as: Wait.self)
          #expect(wait(&condition, mutex, CLOCK_MONOTONIC, &end) == ETIMEDOUT)
          pthread_mutex_unlock(mutex)
        }
        #expect(sim.elapsed == .seconds(60))
      }
    }
  }
#endif
