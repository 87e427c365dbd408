import Synchronization
import Testing

/// The run or test that made a double, so that a failure on any thread gets to it, and to no other.
@available(Stillwater 1, *)
package final class TestOwner: Sendable {
  /// The run that the double was made in, if any.
  package let run: Run?
  private let identity: Mutex<TestIdentity> = Mutex(.current)
  /// Tells when the test has ended. Without it, a late failure is still charged to that test.
  private let testTask: ChildTaskWatch?
  private let context: TaskContext?

  /// Belongs to the calling run, or else to the calling test.
  package init() {
    run = Run.enclosing
    let needsContext: Bool = run == nil && Test.current != nil
    // Any other task may end long before its test does.
    let isTestTask: Bool = needsContext && Task.name?.hasPrefix("[Swift Testing]") == true
    testTask = isTestTask ? ChildTaskWatch() : nil
    context = needsContext ? TaskContext() : nil
  }

  /// Gives a double that was made outside any test to the first test that uses it.
  ///
  /// XCTest makes every test case, and so its stored properties, before it runs the first.
  package func noteUse() {
    identity.withLock { (identity: inout TestIdentity) in
      guard case .other(let number) = identity else { return }
      if Test.current != nil || XCTestBridge.shared.isBetweenTests(number) { identity = .current }
    }
  }

  /// Whether the caller is known to work for some other run or test, with a run on either side.
  ///
  /// Two tests in real time are never strangers: one may have started a task that serves both.
  var isCalledByStranger: Bool {
    guard let caller: Run = Run.enclosing else {
      return run != nil && Test.current != nil && !isCalledByOwnTest
    }
    return run == nil ? !isCalledByOwnTest : caller !== run
  }

  /// Fails the owner. If that has ended, this only prints a warning, and returns false.
  ///
  /// A double that was made in a test and is used in one of that test's runs fails the run.
  @discardableResult
  package func fail(
    _ kind: Simulation.Failure.Kind, _ message: String, at location: SourceLine
  ) -> Bool {
    noteUse()
    let isOwnTest: Bool = isCalledByOwnTest
    if let run: Run = run ?? (isOwnTest ? Run.enclosing : nil) {
      if run.fail(Finding(kind, message, at: location)) { return true }
    } else if testTask?.isFinished == true {
      // The test has ended, though a task that it started may still know it as its own.
    } else if isOwnTest {
      TestReporter.fail(message, at: location)
      return true
    } else if let context {
      context.perform { TestReporter.fail(message, at: location) }
      return true
    }
    TestReporter.printLate(message, at: location)
    return false
  }

  /// Fails the calling run or test, or the owner if the caller knows neither, as a queue does not.
  func failCaller(_ message: String, at location: SourceLine) {
    let fail: () -> Void = { reportFailure(.assertion, message, at: location) }
    if Run.enclosing == nil && Test.current == nil { performInTest(fail) } else { fail() }
  }

  private var isCalledByOwnTest: Bool {
    identity.withLock { (identity: inout TestIdentity) in identity } == .current
  }

  /// Runs `work` now, so that a task which it starts belongs to the owning test.
  package func performInTest(_ work: @escaping () -> Void) {
    guard let context, testTask?.isFinished != true else { return work() }
    context.perform(work)
  }
}
