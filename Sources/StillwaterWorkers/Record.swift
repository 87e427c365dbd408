/// Something that a test has told its framework in a worker, for the test program to tell its own.
package struct Record: Codable, Equatable, Sendable {
  package enum Kind: Codable, Equatable, Sendable {
    /// The comments are all that it says.
    case message
    case expectation(String, difference: String?)
    case error(String)
    case confirmation(actual: Int, expected: ClosedRange<Int>)
    case knownIssueNotRecorded
    /// The explanation is XCTest's.
    case skip(explanation: String?)
    case attachment(name: String, bytes: [UInt8])
  }

  package enum Weight: Codable, Equatable, Sendable {
    case failure
    case warning
    case known(comment: String?)
  }

  package struct Location: Codable, Equatable, Sendable {
    package let fileID: String
    package let filePath: String
    package let line: Int
    package let column: Int

    package init(fileID: String, filePath: String, line: Int, column: Int = 1) {
      (self.fileID, self.filePath, self.line, self.column) = (fileID, filePath, line, column)
    }
  }

  package let kind: Kind
  package let comments: [String]
  /// `nil` for the test's own line.
  package let location: Location?
  package var weight: Weight = .failure

  package init(_ kind: Kind = .message, comments: [String] = [], at location: Location? = nil) {
    (self.kind, self.comments, self.location) = (kind, comments, location)
  }

  package var isFailure: Bool {
    if case .attachment = kind { false } else { weight == .failure && !isSkip }
  }

  package var isSkip: Bool { if case .skip = kind { true } else { false } }
}
