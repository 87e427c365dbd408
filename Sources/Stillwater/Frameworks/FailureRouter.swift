import StillwaterRuntime
import Synchronization
import Testing

/// Who is to hear of a failure that a double, a wait or a stub has found.
@available(Stillwater 1, *)
package enum Blame: Sendable {
  /// The run that the caller works for, or else the running test.
  case caller
  /// The caller, who began in this test. Under XCTest, another may be running by now.
  case callerSince(TestIdentity)
  /// The caller, or the owner of a double if the caller knows no test, as a queue's block does not.
  case callerOr(TestOwner)
  /// Whoever made a double, on whichever thread it fails. A run that is `sending` to it comes first.
  case owner(TestOwner, sending: Timeline? = nil)
  case run(Timeline)
}

@available(Stillwater 1, *)
package func reportFailure(
  _ kind: Finding.Kind, _ message: String, at location: SourceLine, blaming blame: Blame = .caller
) {
  _ = FailureRouter.deliver(kind, message, at: location, blaming: blame)
}

/// For what each run of a search would otherwise say again.
@available(Stillwater 1, *)
package func reportWarningOnce(_ message: String, at location: SourceLine) {
  guard shownWarnings.withLock({ $0.insert("\(location): \(message)").inserted }) else { return }
  withoutCapture { TestReporter.warn(message, at: location) }
}

@available(Stillwater 1, *)
private let shownWarnings: Mutex<Set<String>> = Mutex([])

/// The one place that decides whose test fails. It would rather tell nobody than the wrong test.
@available(Stillwater 1, *)
enum FailureRouter {
  private enum Destination {
    case run(Timeline)
    /// The test that the calling code is part of.
    case runningTest
    /// A test that the calling code is no part of.
    case test(TaskContext)
    case nobody
  }

  /// Returns false if whoever the failure belongs to has ended, so that it was only printed.
  static func deliver(
    _ kind: Finding.Kind, _ message: String, at location: SourceLine, blaming blame: Blame
  ) -> Bool {
    switch destination(of: kind, blaming: blame) {
    case .run(let timeline):
      if timeline.fail(Finding(kind, message, at: location)) { return true }
    case .runningTest:
      TestReporter.fail(message, at: location)
      return true
    case .test(let context):
      context.perform { TestReporter.fail(message, at: location) }
      return true
    case .nobody:
      break
    }
    TestReporter.printLate(message, at: location)
    return false
  }

  private static func destination(of kind: Finding.Kind, blaming blame: Blame) -> Destination {
    switch blame {
    case .caller:
      return caller(failing: kind)
    case .callerSince(let test):
      return Timeline.enclosing == nil && test != .current ? .nobody : caller(failing: kind)
    case .callerOr(let owner):
      guard Timeline.enclosing == nil, Test.current == nil, let context: TaskContext = owner.context
      else { return caller(failing: kind) }
      return .test(context)
    case .owner(let owner, let sender):
      if let sender, !sender.hasEnded { return .run(sender) }
      return destination(for: owner)
    case .run(let timeline):
      return .run(timeline)
    }
  }

  private static func caller(failing kind: Finding.Kind) -> Destination {
    guard let timeline: Timeline = Timeline.enclosing else { return .runningTest }
    // An issue gets to the run as an `#expect` does, unless a `withKnownIssue` in the body takes it.
    let isIssue: Bool = kind == .assertion && Test.running != nil && !timeline.hasEnded
    return isIssue ? .runningTest : .run(timeline)
  }

  /// A double that was made in a test, and is used in one of that test's runs, fails the run.
  private static func destination(for owner: TestOwner) -> Destination {
    owner.noteUse()
    let isOwnTest: Bool = owner.isCalledByOwnTest
    if let timeline: Timeline = owner.timeline ?? (isOwnTest ? Timeline.enclosing : nil) {
      return .run(timeline)
    }
    // A task that the test started may still know it as its own.
    if owner.hasTestEnded { return .nobody }
    return isOwnTest ? .runningTest : owner.context.map(Destination.test) ?? .nobody
  }
}
