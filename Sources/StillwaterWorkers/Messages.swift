import StillwaterCore

/// Names one case of one test, in the same way in every process.
package struct CaseKey: Codable, Hashable, Sendable {
  package let test: String
  /// Empty for a test that has no parameters.
  package let arguments: String

  package init(test: String, arguments: String = "") {
    (self.test, self.arguments) = (test, arguments)
  }
}

/// What a worker is told first.
package struct Briefing: Codable, Sendable {
  package enum Purpose: Codable, Sendable {
    /// It works for a test program, whose tests have modes of their own.
    case tests
    /// It works for the command, and takes on those that have none too.
    case adoption
    /// It only tells the command which tests there are.
    case rollCall
  }

  /// The command may meet an engine of another release. Raise this with each change to a message.
  static let currentVersion: Int = 1

  var version: Int = currentVersion
  package let purpose: Purpose
  /// The tests that it may be asked for.
  package let tests: Set<String>
  /// Where it saves attachments, for the test program to take.
  package let folder: String
}

/// From the test program to a worker.
enum Request: Codable, Sendable {
  case briefing(Briefing)
  /// With a token, the worker only sees whether that fails.
  case begin(CaseKey, confirming: String?, orders: Orders?)
  case leg(LegDealer.Answer)
  case ruling(Ruling)
  case cancel
  /// The worker is to tear its suites down, and end.
  case finish
}

/// From a worker to the test program.
enum Reply: Codable, Sendable {
  /// The worker has left its last test behind, and has come to this one.
  case began
  case record(Record)
  /// Only the command gets these two.
  case listed(TestEntry)
  case summary(SearchSummary)
  case wantsLeg(LegDealer.Request, isWornOut: Bool)
  case offersToShare
  case failed(confirming: String?)
  /// The worker is about to end, and this is its last record.
  case crashed(Record)
  case ended(Ending, isWornOut: Bool)
}

/// How a worker's part in a test has ended.
package enum Ending: Codable, Equatable, Sendable {
  case done
  /// The token that it was to confirm has failed there too.
  case confirmed
  /// The test is an exit test or a measurement.
  case wantsRealRun
  /// The worker could not get to the test. The text ends the sentence "…, since".
  case cannotRun(String)
}
