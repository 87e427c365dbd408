#if !INTERPOSED
  import CInterpose
  internal import CoreFoundation
  import Dispatch

  /// Lets the timeline go on while a step waits in its thread's real run loop, as XCTest's waits do.
  ///
  /// The loop's own timers and timeouts stay on the real clock.
  @available(Stillwater 1, *)
  package final class RealRunLoopWaits {
    #if _runtime(_ObjC)
      private static var mode: CFRunLoopMode { .defaultMode }
    #else
      private static var mode: CFRunLoopMode { kCFRunLoopDefaultMode }
    #endif

    private let run: Run
    private var sinceProgress: RealStopwatch = RealStopwatch()

    package init(on timeline: Timeline) {
      run = timeline.run
    }

    /// The run holds the real main queue, so `body` has the main actor to itself.
    package func watch(during body: () -> Void) {
      let activity = CFRunLoopActivity.beforeWaiting.rawValue
      let observer = CFRunLoopObserverCreateWithHandler(nil, activity, true, 0) {
        _, _ in self.letOthersRun()
      }
      // An empty loop would return at once, and tell no observer.
      let timer = CFRunLoopTimerCreateWithHandler(nil, .infinity, 0, 0, 0) { _ in }
      CFRunLoopAddObserver(CFRunLoopGetCurrent(), observer, Self.mode)
      CFRunLoopAddTimer(CFRunLoopGetCurrent(), timer, Self.mode)
      stillwater_call_as_executor(.main, body)
      CFRunLoopObserverInvalidate(observer)
      CFRunLoopTimerInvalidate(timer)
    }

    private func letOthersRun() {
      let (timeline, stepCount) = (run.timeline, run.scheduler.stepCount)
      let hasOthersRun = { timeline.stepCount > stepCount + 1 }
      timeline.block { timeline.whenSettled(at: timeline.elapsed, $0) }
      if !hasOthersRun(), let next = run.scheduler.clock.nextLiveDeadline {
        timeline.block { timeline.whenSettled(at: min(next, Timeline.endOfTime), $0) }
      }
      if hasOthersRun() {
        sinceProgress = RealStopwatch()
        return CFRunLoopWakeUp(CFRunLoopGetCurrent())
      }
      guard .nanoseconds(sinceProgress.nanoseconds) > run.settings.watchdogLimit else { return }
      timeline.halt(
        with: Finding(
          .blocked,
          "Blocked: a wait has taken \(run.settings.watchdogLimit) of real time, with nothing to run.",
          parties: [Party(run.scheduler.current, "waits", .here)] + StallReport(of: run).otherTasks,
          advice: ["Without interposition, XCTest's timeouts and a Timer are on the real clock."]
            + Capture.realWorkAdvice))
    }
  }
#endif
