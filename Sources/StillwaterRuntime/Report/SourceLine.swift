/// A line of the user's code, as a call's default arguments captured it.
package struct SourceLine: Codable, Hashable, Sendable, CustomStringConvertible {
  /// For XCTest's tests, which do not know where they are.
  package static let unknown: SourceLine = SourceLine(fileID: "", filePath: "<unknown>", line: 0)

  package let fileID: String
  package let filePath: String
  package let line: Int

  package init(fileID: String, filePath: String, line: Int) {
    (self.fileID, self.filePath, self.line) = (fileID, filePath, line)
  }

  package var description: String {
    "\(filePath.fileName):\(line)"
  }
}

extension StringProtocol {
  /// The last component of a path.
  package var fileName: String {
    String(split(separator: "/").last ?? "")
  }
}
