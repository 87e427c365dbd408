#if os(Linux)
  import CInterpose
  import Foundation
  import Stillwater
  import StillwaterRuntime
  import TestSupport
  import Testing

  /// The step needs a third of its limit in processor time, and gets a fraction of a processor.
  @Test(arguments: [true, false]) func computesOnABusyMachine(isEndless: Bool) async {
    let isOver = Flag()
    defer { isOver.set() }
    for _ in 0..<5 * ProcessInfo.processInfo.activeProcessorCount {
      Thread.detachNewThread { while !isOver.isSet {} }
    }
    let stuck = await failure(limits: .init(watchdog: .milliseconds(300))) { _ in
      let thread = stillwater_thread_id()
      withoutCapture {
        let end = stillwater_thread_time(thread) + 100_000_000
        while stillwater_thread_time(thread) < end {}
      }
      while isEndless && !isOver.isSet {}
    }
    #expect(stuck?.kind == (isEndless ? .blocked : nil))
  }
#endif
