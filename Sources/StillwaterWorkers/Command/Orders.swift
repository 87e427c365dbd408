/// How the command wants a test searched, if that has no mode of its own.
package struct Orders: Codable, Sendable {
  package static let tokenMark: String = "@TOKEN@"

  package var isSingleRun: Bool = false
  package var drift: Duration = .zero
  /// See `SearchOptions` for these two.
  package var cap: Duration?
  package var round: Int = 0
  /// The command that replays a failure, with `tokenMark` in place of its token.
  package var replayCommand: String = ""

  package init() {}
}
