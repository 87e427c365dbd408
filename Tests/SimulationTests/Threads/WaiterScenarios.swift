#if INTERPOSED
  import Foundation
  import TestSupport
  import XCTest

  private func fulfil(
    _ expectations: XCTestExpectation..., on queue: DispatchQueue = .init(label: "q")
  ) {
    queue.asyncAfter(deadline: .now() + 0.002) {
      for expectation in expectations { expectation.fulfill() }
    }
  }

  /// A wait that is to end early has a long timeout, so that a busy machine changes nothing.
  private func waitResult(
    of expectations: XCTestExpectation..., timeout: Double = 60, inOrder: Bool = false
  )
    -> String
  {
    "\(XCTWaiter.wait(for: expectations, timeout: timeout, enforceOrder: inOrder))"
  }

  extension DispatchScenario {
    static let waiters: [Self] = [
      Self("a wait completes", "completed") { log in
        let expectation = XCTestExpectation()
        fulfil(expectation)
        log.add(waitResult(of: expectation))
      },
      Self("a wait times out", "timedOut true") { log in
        let start = Date()
        log.add(waitResult(of: XCTestExpectation(), timeout: 0.013))
        log.add(" \(Date() >= start + 0.0129)")
      },
      Self(
        "an inverted expectation takes the whole timeout, or fails", "completed invertedFulfillment"
      ) { log in
        let (quiet, loud) = (XCTestExpectation(), XCTestExpectation())
        (quiet.isInverted, loud.isInverted) = (true, true)
        log.add(waitResult(of: quiet, timeout: 0.01) + " ")
        fulfil(loud)
        log.add(waitResult(of: loud))
      },
      Self("a counted expectation needs every call", "timedOut completed") { log in
        let (short, full) = (XCTestExpectation(), XCTestExpectation())
        (short.expectedFulfillmentCount, full.expectedFulfillmentCount) = (2, 2)
        fulfil(short, full, full)
        log.add(waitResult(of: short, timeout: 0.01) + " " + waitResult(of: full))
      },
      Self("order is enforced", "completed incorrectOrder") { log in
        let all = (0..<4).map { _ in XCTestExpectation() }
        fulfil(all[0], all[1], all[3], all[2])
        log.add(waitResult(of: all[0], all[1], inOrder: true) + " ")
        log.add(waitResult(of: all[2], all[3], inOrder: true))
      },
      Self("a notification fulfils its expectation", "completed") { log in
        let center = NotificationCenter()
        let expectation = XCTNSNotificationExpectation(name: .init("n"), notificationCenter: center)
        DispatchQueue(label: "q").async { center.post(name: .init("n"), object: nil) }
        log.add(waitResult(of: expectation))
      },
      Self("a predicate is polled", "set completed") { log in
        let predicate = NSPredicate { _, _ in !log.entries.isEmpty }
        DispatchQueue(label: "q").asyncAfter(deadline: .now() + 0.025) { log.add("set ") }
        log.add(waitResult(of: XCTNSPredicateExpectation(predicate: predicate)))
      },
      Self("a wait runs inside another's timer", "completed completed") { log in
        let (outer, inner) = (XCTestExpectation(), XCTestExpectation())
        _ = Timer.scheduledTimer(withTimeInterval: 0.001, repeats: false) { _ in
          // XCTest interrupts a wait that begins inside one that has ended.
          _ = Timer.scheduledTimer(withTimeInterval: 0.001, repeats: false) { _ in
            fulfil(outer, inner)
          }
          log.add(waitResult(of: inner) + " ")
        }
        log.add(waitResult(of: outer))
      },
      Self("fulfillment(of:) waits on a thread of its own", "completed") { log in
        untilDone { done in
          Task {
            let expectation = XCTestExpectation()
            fulfil(expectation)
            log.add("\(await XCTWaiter.fulfillment(of: [expectation], timeout: 60))")
            done()
          }
        }
      },
    ]

    static let mainThread: [Self] = [
      Self("a wait serves the main queue", "before block completed") { log in
        let expectation = XCTestExpectation()
        DispatchQueue.main.async {
          log.add("block ")
          expectation.fulfill()
        }
        Thread.sleep(forTimeInterval: 0.002)
        log.add("before ")
        log.add(waitResult(of: expectation))
      },
      Self("a wait serves the main actor", "true completed") { log in
        let expectation = XCTestExpectation()
        Task { @MainActor in
          try await Task.sleep(for: .milliseconds(2))
          log.add("\(RunLoop.main.currentMode == .default) ")
          expectation.fulfill()
        }
        log.add(waitResult(of: expectation))
      },
      Self("a wait in a block of the main queue does not serve it", "timedOut completed") { log in
        let (outer, inner) = (XCTestExpectation(), XCTestExpectation())
        DispatchQueue.main.async {
          DispatchQueue.main.async { for each in [outer, inner] { each.fulfill() } }
          log.add(waitResult(of: inner, timeout: 0.01) + " ")
        }
        log.add(waitResult(of: outer))
      },
      Self("a block of the main queue ends run(mode:before:)", "block true") { log in
        DispatchQueue.main.asyncAfter(deadline: .now() + 0.002) { log.add("block ") }
        while log.entries.isEmpty { _ = RunLoop.main.run(mode: .default, before: .distantFuture) }
        log.add("\(RunLoop.current === RunLoop.main)")
      },
      Self("another thread puts a timer on the main loop", "true completed") { log in
        let expectation = XCTestExpectation()
        Thread.detachNewThread {
          let timer = Timer(fire: Date() + 0.002, interval: 0, repeats: false) { _ in
            log.add("\(Thread.isMainThread) ")
            expectation.fulfill()
          }
          RunLoop.main.add(timer, forMode: .common)
        }
        log.add(waitResult(of: expectation))
      },
    ]
  }
#endif
