#if os(Linux)
  import CInterpose
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import TestSupport
  import Testing

  /// The step needs a third of its limit in processor time, and for a second it gets a fraction of a processor.
  @Test(arguments: [true, false]) func computesOnABusyMachine(isEndless: Bool) async {
    let isOver = Flag()
    defer { isOver.set() }
    let stuck = await failure(limits: .init(watchdog: .milliseconds(600))) { _ in
      withoutCapture {
        let thread = stillwater_thread_id()
        let (end, calm) = (stillwater_thread_time(thread) + 200_000_000, Date() + 1)
        for _ in 0..<5 * ProcessInfo.processInfo.activeProcessorCount {
          Thread.detachNewThread { while Date() < calm {} }
        }
        while stillwater_thread_time(thread) < end {}
      }
      while isEndless && !isOver.isSet {}
    }
    #expect(stuck?.kind == (isEndless ? .blocked : nil))
  }
#endif
