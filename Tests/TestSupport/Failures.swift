import Stillwater

/// The failure of one first-in-first-out run of `body`, if it has one.
package func failure(
  leftovers: Simulation.Leftovers = .fail, limits: Simulation.Limits = .init(),
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  of body: @escaping (Simulation) async throws -> Void
) async -> Simulation.Failure? {
  await Explorer(.fifo).run(
    leftovers: leftovers, limits: limits, fileID: fileID, filePath: filePath, line: line, body
  ).failure
}

extension Simulation.Failure {
  /// The report on one line, so that a search for a phrase does not depend on where it wraps.
  package var text: String {
    description.split(whereSeparator: \.isWhitespace).joined(separator: " ")
  }
}

/// An error for a test's body to throw.
package struct Bug: Error, Equatable {
  package let what: String

  package init(_ what: String = "bug") {
    self.what = what
  }
}
