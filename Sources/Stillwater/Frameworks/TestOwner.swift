import StillwaterRuntime
import Synchronization
import Testing

/// The run or test that made a double, so that a failure on any thread gets to it, and to no other.
@available(Stillwater 1, *)
package final class TestOwner: Sendable {
  /// The run that the double was made in, if any.
  package let timeline: Timeline?
  private let identity: Mutex<TestIdentity> = Mutex(.current)
  /// Tells when the test has ended. Without it, a late failure is still charged to that test.
  private let testTask: ChildTaskWatch?
  private let testContext: TaskContext?

  /// Belongs to the calling run, or else to the calling test.
  package init() {
    timeline = Timeline.enclosing
    let needsContext: Bool = timeline == nil && Test.current != nil
    // Any other task may end long before its test does.
    let isTestTask: Bool = needsContext && Test.isInOwnTask
    testTask = isTestTask ? ChildTaskWatch() : nil
    testContext = needsContext ? TaskContext() : nil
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
    guard let caller: Timeline = Timeline.enclosing else {
      return timeline != nil && Test.current != nil && !isCalledByOwnTest
    }
    return timeline == nil ? !isCalledByOwnTest : caller != timeline
  }

  var isCalledByOwnTest: Bool { identity.withLock { $0 } == .current }
  var hasTestEnded: Bool { testTask?.isFinished == true }

  /// A way into the owning test from any thread, while that test lasts.
  var context: TaskContext? { hasTestEnded ? nil : testContext }

  /// Runs `work` now, so that a task which it starts belongs to the owning test.
  package func performInTest(_ work: @escaping () -> Void) {
    guard let context else { return work() }
    context.perform(work)
  }
}
