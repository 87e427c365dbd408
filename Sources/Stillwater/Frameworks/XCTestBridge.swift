import Foundation
import StillwaterRuntime
import Synchronization
import XCTest

/// Watches XCTest: which test is running, and which assertions fail inside a run.
@available(Stillwater 1, *)
final class XCTestBridge: NSObject, XCTestObservation, Sendable {
  static let shared: XCTestBridge = {
    let bridge: XCTestBridge = XCTestBridge()
    let observe: @Sendable () -> Void = { XCTestObservationCenter.shared.addTestObserver(bridge) }
    #if os(Linux)
      observe()
    #else
      // Apple's XCTest allows this only on the main thread, which a run may be holding. A run that
      // has yet to begin gets the main queue after this block.
      if Thread.isMainThread { observe() } else { DispatchQueue.main.async(execute: observe) }
    #endif
    return bridge
  }()

  /// Counts starts and ends of tests, which alternate. Either may be the first that it sees.
  private let testEvents: Atomic<Int> = Atomic(0)
  private let parityBetweenTests: Atomic<Int> = Atomic(-1)
  private let failuresSeen: Atomic<Int> = Atomic(0)
  /// XCTest keeps a pointer to each file name, so each is made once and never freed.
  private let fileNames: Mutex<[String: StaticString]> = Mutex([:])

  /// XCTest's own variable for the test that is running. Its assertions do nothing while that is empty.
  nonisolated(unsafe) private static let currentCase: UnsafeMutablePointer<XCTestCase?>? =
    SymbolTable.address(of: "$s6XCTest18XCTCurrentTestCaseAA0aD0CSgvp", beside: XCTestCase.self)?
    .assumingMemoryBound(to: XCTestCase?.self)
  nonisolated(unsafe) private static var mutedCase: XCTestCase?

  /// XCTest runs one test at a time, and shows a failure before any observer hears of it.
  static func setMuted(_ isMuted: Bool) {
    guard let currentCase, isMuted == (mutedCase == nil) else { return }
    swap(&currentCase.pointee, &mutedCase)
  }

  /// Differs for each test, since XCTest runs one at a time.
  var testNumber: Int {
    testEvents.load(ordering: .relaxed)
  }

  /// Whether no test was running when `testNumber` was `number`, as far as is known by now.
  func isBetweenTests(_ number: Int) -> Bool {
    number % 2 == parityBetweenTests.load(ordering: .relaxed)
  }

  /// Fails the running test. Returns false if XCTest is running none.
  func fail(_ message: String, at location: SourceLine) -> Bool {
    // With no test of its own, XCTest 6.4 would pass the failure to Swift Testing, as the caller does.
    if let currentCase = Self.currentCase, currentCase.pointee == nil { return false }
    let before: Int = failuresSeen.load(ordering: .relaxed)
    withoutCapture {
      XCTFail(message, file: staticString(location.filePath), line: UInt(max(0, location.line)))
    }
    return failuresSeen.load(ordering: .relaxed) > before
  }

  func testCaseWillStart(_ testCase: XCTestCase) {
    parityBetweenTests.store(testEvents.add(1, ordering: .relaxed).oldValue % 2, ordering: .relaxed)
  }

  func testCaseDidFinish(_ testCase: XCTestCase) {
    testEvents.add(1, ordering: .relaxed)
  }

  func testCase(
    _ testCase: XCTestCase, didFailWithDescription description: String, inFile filePath: String?,
    atLine lineNumber: Int
  ) {
    failuresSeen.add(1, ordering: .relaxed)
    guard let timeline: Timeline = Timeline.enclosing else { return }
    let location: SourceLine? = filePath.map { (path: String) in
      SourceLine(fileID: path, filePath: path, line: lineNumber)
    }
    var finding: Finding = Finding(.assertion, description, at: location)
    finding.isAlreadyShown = true
    timeline.fail(finding)
  }

  /// `XCTFail` takes its file as a `StaticString`, which has no initializer from a `String`.
  func staticString(_ text: String) -> StaticString {
    fileNames.withLock { (names: inout [String: StaticString]) in
      if let name: StaticString = names[text] { return name }
      // Its frozen layout: the first byte's address, the count, and flags that say "not a scalar".
      let parts: (UInt, Int, UInt8) = (UInt(bitPattern: strdup(text)), text.utf8.count, 0)
      let name: StaticString = unsafeBitCast(parts, to: StaticString.self)
      names[text] = name
      return name
    }
  }
}
