import Testing

/// The run or test that made a double, so that a failure on any thread gets to it, and to no other.
package final class TestOwner: Sendable {
  /// The run that the double was made in, if any.
  package let run: Run?
  private let identity: TestIdentity
  private let testTask: ChildTaskWatch?
  private let context: TaskContext?

  /// Belongs to the calling run, or else to the calling test.
  package init() {
    run = Run.enclosing
    identity = .current
    let needsContext: Bool = run == nil && Test.current != nil
    testTask = needsContext ? ChildTaskWatch() : nil
    context = needsContext ? TaskContext() : nil
  }

  func noteUse() {}

  /// Fails the owner. If that has ended, this only prints a warning, and returns false.
  ///
  /// A double that was made in a test and is used in one of that test's runs fails the run.
  @discardableResult
  package func fail(
    _ kind: Simulation.Failure.Kind, _ message: String, at location: SourceLine
  ) -> Bool {
    let isOwnTest: Bool = identity == .current
    if let run: Run = run ?? (isOwnTest ? Run.enclosing : nil) {
      if run.fail(Finding(kind, message, at: location)) { return true }
    } else if isOwnTest {
      TestReporter.fail(message, at: location)
      return true
    } else if let context, testTask?.isFinished != true {
      context.perform { TestReporter.fail(message, at: location) }
      return true
    }
    TestReporter.printLate(message, at: location)
    return false
  }
}
