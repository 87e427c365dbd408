#if INTERPOSED
  import CoreFoundation
  import Foundation
  import TestSupport

  private func after(_ seconds: Double, _ work: @escaping @Sendable () -> Void) {
    _ = Timer.scheduledTimer(withTimeInterval: seconds, repeats: false) { _ in work() }
  }

  private func timer(in seconds: Double, _ work: @escaping @Sendable () -> Void) -> Timer {
    Timer(fire: Date() + seconds, interval: 0, repeats: false) { _ in work() }
  }

  extension DispatchScenario {
    static let runLoops: [Self] = [
      Self("an empty loop returns at once", "false") { log in
        log.add("\(RunLoop.current.run(mode: .default, before: .distantFuture))")
      },
      Self("timers fire by date, and then the loop ends", "abc.") { log in
        let start = Date()
        // A timer whose date has passed when it is made counts from then, so these are made in order.
        let timers = [("a", 0.001), ("b", 0.002), ("c", 0.003)].map { name, delay in
          Timer(fire: start + delay + 0.2, interval: 0, repeats: false) { _ in log.add(name) }
        }
        for index in [2, 0, 1] { RunLoop.current.add(timers[index], forMode: .default) }
        RunLoop.current.run()
        log.add(".")
      },
      Self("a timer repeats until it is invalidated", "xxx false") { log in
        let timer = Timer.scheduledTimer(withTimeInterval: 0.001, repeats: true) {
          log.add("x")
          if log.entries.count == 3 { $0.invalidate() }
        }
        RunLoop.current.run()
        log.add(" \(timer.isValid)")
      },
      Self("a timer waits for its loop to run", "slept fired") { log in
        after(0.001) { log.add("fired") }
        Thread.sleep(forTimeInterval: 0.005)
        log.add("slept ")
        RunLoop.current.run()
      },
      Self("run(until:) ends at its date", "true true") { log in
        let (far, end) = (timer(in: 1_000) { log.add("far") }, Date() + 0.0123)
        RunLoop.current.add(far, forMode: .default)
        RunLoop.current.run(until: end)
        log.add("\(Date() >= end - 0.00001) \(far.isValid)")
        far.invalidate()
      },
      Self("a new fire date counts", "moved") { log in
        let timer = timer(in: 100_000) { log.add("moved") }
        RunLoop.current.add(timer, forMode: .default)
        timer.fireDate = Date() + 0.001
        _ = RunLoop.current.run(mode: .default, before: Date() + 30)
      },
      Self("a timer fires only in its mode", "default custom") { log in
        RunLoop.current.add(timer(in: 0) { log.add("custom") }, forMode: .init("custom"))
        RunLoop.current.add(timer(in: 0.002) { log.add("default ") }, forMode: .common)
        RunLoop.current.run()
        _ = RunLoop.current.run(mode: .init("custom"), before: .distantFuture)
      },
      Self("blocks run in order, in the current mode", "first a b true") { log in
        RunLoop.current.perform { log.add("a ") }
        RunLoop.current.perform { log.add("b \(RunLoop.current.currentMode == .default)") }
        log.add("first ")
        _ = RunLoop.current.limitDate(forMode: .default)
      },
      Self("a loop runs inside its own timer", "(inner)") { log in
        after(0.001) {
          log.add("(")
          after(0.001) {
            log.add("inner")
            CFRunLoopStop(CFRunLoopGetCurrent())
          }
          CFRunLoopRun()
          log.add(")")
        }
        RunLoop.current.run()
      },
      Self("another thread gives a loop work, wakes it and stops it", "worked stopped") { log in
        let (loop, isRunning) = (Box<CFRunLoop?>(nil), DispatchSemaphore(value: 0))
        let thread = startPthread {
          loop.value = CFRunLoopGetCurrent()
          let keeper = timer(in: 100_000) {}
          RunLoop.current.add(keeper, forMode: .default)
          after(0) { isRunning.signal() }
          CFRunLoopRun()
          keeper.invalidate()
          log.add("stopped")
          return 0
        }
        isRunning.wait()
        let stop = CFRunLoopTimerCreateWithHandler(nil, 0, 0, 0, 0) { _ in
          log.add("worked ")
          CFRunLoopStop(CFRunLoopGetCurrent())
        }
        CFRunLoopAddTimer(loop.value, stop, kCFRunLoopDefaultMode)
        CFRunLoopWakeUp(loop.value)
        _ = join(thread)
      },
      Self("observers see each phase", "1 2 4 32 64 timer 128 ") { log in
        let observer = CFRunLoopObserverCreateWithHandler(nil, 0xff, true, 0) {
          log.add("\($1.rawValue) ")
        }
        CFRunLoopAddObserver(CFRunLoopGetCurrent(), observer, kCFRunLoopDefaultMode)
        after(0.001) { log.add("timer ") }
        CFRunLoopRun()
        CFRunLoopObserverInvalidate(observer)
      },
      Self("a signalled source ends a run", "performed 4") { log in
        var context = CFRunLoopSourceContext()
        context.info = Unmanaged.passUnretained(log).toOpaque()
        context.perform = {
          Unmanaged<Log<String>>.fromOpaque($0!).takeUnretainedValue().add("performed ")
        }
        let source = CFRunLoopSourceCreate(nil, 0, &context)
        CFRunLoopAddSource(CFRunLoopGetCurrent(), source, kCFRunLoopDefaultMode)
        CFRunLoopSourceSignal(source)
        log.add("\(CFRunLoopRunInMode(kCFRunLoopDefaultMode, 30, true).rawValue)")
        CFRunLoopSourceInvalidate(source)
      },
      Self("a notification queue coalesces, and waits for the loop", "queued posted") { log in
        let center = NotificationCenter()
        let token = center.addObserver(forName: nil, object: nil, queue: nil) { _ in
          log.add("posted")
        }
        let queue = NotificationQueue(notificationCenter: center)
        for _ in 0..<3 { queue.enqueue(Notification(name: .init("n")), postingStyle: .asap) }
        log.add("queued ")
        after(0.001) {}
        RunLoop.current.run()
        center.removeObserver(token)
      },
      Self("time passes for code that spins on an empty loop", "done") { log in
        DispatchQueue(label: "q").asyncAfter(deadline: .now() + 0.005) { log.add("done") }
        while log.entries.isEmpty { RunLoop.current.run(until: Date()) }
      },
    ]
  }
#endif
