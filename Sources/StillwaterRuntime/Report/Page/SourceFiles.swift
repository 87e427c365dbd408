import Foundation

/// The user's source, for a page to quote. A file that cannot be read has no lines.
final class SourceFiles {
  private var files: [String: [Substring]] = [:]

  func text(at symbol: Symbol) -> String? {
    guard let source = symbol.source else { return nil }
    let lines = files[source.filePath] ?? Self.read(source.filePath)
    files[source.filePath] = lines
    guard lines.indices.contains(source.line - 1) else { return nil }
    return clipped(
      lines[source.line - 1].trimmingCharacters(in: .whitespaces.union(["\u{FEFF}"])), toLines: 3)
  }

  /// The compiler takes only UTF-8, and counts only these as the end of a line.
  private static func read(_ path: String) -> [Substring] {
    String(decoding: FileManager.default.contents(atPath: path) ?? Data(), as: UTF8.self)
      .split(omittingEmptySubsequences: false) { $0 == "\n" || $0 == "\r\n" || $0 == "\r" }
  }
}
