import Foundation
import Stillwater
import TestSupport
import Testing
import XCTest

/// Writes in every run, where a search would keep a `print` back.
private func say(_ what: String) {
  _ = withVaList([]) { vdprintf(STDOUT_FILENO, "\(what) in \(getpid())\n", $0) }
}

private func yieldTwice() async {
  async let other: Void = Task.yield()
  await Task.yield()
  await other
}

/// Holds one lock for the whole of each suite that has it, as traits that serialize suites do.
private struct OneSuiteAtATime: SuiteTrait, TestScoping {
  private static let lock = DispatchSemaphore(value: 1)
  @TaskLocal static var isHeld = false

  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: () async throws -> Void
  ) async throws {
    await withCheckedContinuation { taken in
      Thread.detachNewThread {
        Self.lock.wait()
        taken.resume()
      }
    }
    defer { Self.lock.signal() }
    try await Self.$isHeld.withValue(true, operation: function)
  }
}

private struct Known: TestTrait, TestScoping {
  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: () async throws -> Void
  ) async {
    await withKnownIssue("from outside") { try await function() }
  }
}

/// Checks after a test that it has called its mock.
private struct Verifying: TestTrait, TestScoping {
  @TaskLocal static var calls = Log<Int>()

  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: () async throws -> Void
  ) async throws {
    let calls = Log<Int>()
    try await Self.$calls.withValue(calls, operation: function)
    #expect(!calls.entries.isEmpty, "never called")
  }
}

@Test(Verifying(), .explored) func workerRecordsAVerifiedCall() { Verifying.calls.add(1) }
@Test(Verifying(), .simulated) func workerRecordsAMissingCall() {}

private func missingArguments() -> [Int] { fatalError("The test is disabled.") }

@Suite(.simulated) struct WorkerRecords {
  @Test(.disabled(), arguments: missingArguments()) func hasNoArguments(_: Int) {}
  @Test func fails() { #expect(1 + 1 == 3, "a comment") }
  @Test func knowsAnIssue() { withKnownIssue("on purpose") { #expect(Bool(false)) } }
  @Test func attaches() { Attachment.record("the text", named: "note.txt") }
  @Test func prints() { say("simulated") }
  @Test(.real) func isReal() { say("real") }
  @Test(.real, .ownProcess) func throwsForReal() throws { throw Bug() }
  @Test(.disabled()) func isDisabled() { say("disabled") }
  @Test(arguments: [1, 2, 2]) func hasCases(number: Int) { say("case \(number)") }
  @Test(arguments: [UUID()]) func hasRandomArguments(_: UUID) { say("random") }
  @Test func exits() async { await #expect(processExitsWith: .exitCode(3)) { exit(3) } }

  #if compiler(>=6.3)
    @Test func cancels() throws { try Test.cancel("not today") }
    @Test(.explored) func hidesItsCancellation() { try? Test.cancel() }
    @Test func warns() { Issue.record("take care", severity: .warning) }
  #endif
}

@Test(Known(), .simulated) func workerRecordsUnderAnOuterTrait() { #expect(Bool(false)) }

@Suite(OneSuiteAtATime(), .simulated) struct LockedSuiteA {
  @Test func isInItsScope() { #expect(OneSuiteAtATime.isHeld) }
}

@Suite(OneSuiteAtATime(), .simulated) struct LockedSuiteB {
  @Test func isInItsScope() { #expect(OneSuiteAtATime.isHeld) }
}

@Suite(.explored) struct WorkerCrashes {
  @Test func followsAWildPointer() async {
    await yieldTwice()
    if Simulation.current.choose(from: [false, true]) {
      UnsafeMutablePointer<Int>(bitPattern: 8)?.pointee = 1
    }
  }

  @Test(.real, .ownProcess) func isKilled() { kill(getpid(), SIGKILL) }
  @Test(arguments: 1...4) func isABystander(_: Int) async { await yieldTwice() }
}

@Test(.ownProcess) func workerOutlivesNothing() async throws {
  say("waiting")
  kill(getppid(), SIGKILL)
  try await Task.sleep(for: .seconds(600))
}

@Test(.explored(runs: 100_000)) func failsInALateLeg() async {
  await yieldTwice()
  #expect(Int.random(in: 0..<3_000) != 7)
}

@Test(.explored) func failsInPlace() {
  say("replayed")
  #expect(Simulation.current.choose(from: [true, false]))
}

@Suite(.explored(runs: 750), .serialized) struct SpreadSearches {
  private func work() {
    var sum = 0
    for number in 0..<300_000 { sum &+= number }
  }

  @Test func isPure() {
    work()
    say("pure")
  }

  @Test func writesAFile() {
    work()
    close(open("/dev/null", O_WRONLY))
    say("writing")
  }
}

/// Cancels its test as a time limit does, which cannot be under a minute.
private struct Impatient: SuiteTrait, TestScoping {
  func provideScope(
    for test: Test, testCase: Test.Case?, performing function: @Sendable () async throws -> Void
  ) async {
    await withoutActuallyEscaping(function) { function in
      await withTaskGroup { group in
        group.addTask { try? await function() }
        if !isInWorker {
          try? await Task.sleep(for: .milliseconds(500))
          group.cancelAll()
        }
      }
    }
    print("came back")
  }

  private var isInWorker: Bool {
    (try? FileManager.default.destinationOfSymbolicLink(atPath: "/proc/\(getppid())/exe"))
      == Bundle.main.executablePath
  }
}

@Suite(Impatient(), .explored(runs: .max)) struct CancelledInItsWorker {
  @Test func goesOnForEver() async { await yieldTwice() }
}

nonisolated(unsafe) private var kept: [String] = []

private final class Registry: @unchecked Sendable {
  static let shared = Registry()
  var count = 0
}

private enum Large {
  static let table = [UInt8](repeating: 1, count: 8 << 20)
}

@Test(.explored(runs: 100)) func outgrowsItsWorker() {
  say(Large.table.isEmpty ? "empty" : "grown")
}

final class WorkerXCTests: ExploredTestCase {
  override class var explorer: Explorer { Explorer(runs: 5) }
  override class var realTests: Set<String> { ["testIsReal", "testIsGone"] }

  override class func setUp() {
    kept = ["from setUp"]
    _ = Registry.shared
  }

  func testSeesItsClassSetUp() {
    XCTAssertEqual(kept, ["from setUp"])
    kept.append("from a run")
    say("explored")
  }

  func testChangesAnOlderObject() {
    Registry.shared.count += 1
    XCTAssertEqual(Registry.shared.count, 1)
  }

  func testIsReal() { say("real") }
  func testSkips() throws { try XCTSkipIf(true, "not today") }
}

var workerCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testSeesItsClassSetUp", WorkerXCTests.testSeesItsClassSetUp),
      ("testChangesAnOlderObject", WorkerXCTests.testChangesAnOlderObject),
      ("testIsReal", WorkerXCTests.testIsReal),
      ("testSkips", WorkerXCTests.testSkips),
    ])
  ]
}

@Test(.ownProcess, .enabled(if: getenv("STILLWATER_WORKER") != nil || dup2(1, 200) == 200))
func lacksTheProgramsDescriptor() {
  #expect(fcntl(200, F_GETFD) == -1)
}
