import Foundation

/// The lines with which GitHub Actions marks each failure in the source.
struct Annotations {
  let results: Results
  let options: Options
  /// The root of the repository, which paths must be relative to.
  let workspace: String

  var lines: [String] {
    results.causes.map { cause in
      let (failure, first) = (cause.failure, cause.tests[0])
      let file = failure.location.filePath.trimmingPrefix(workspace + "/")
      let place =
        failure.location.line > 0
        ? "file=\(Self.property(file)),line=\(failure.location.line)," : ""
      let message =
        [failure.verdict] + cause.tests.prefix(10).map { $0.entry.name + $0.mark } + [
          first.replayCommand(with: options)
        ]
      return
        "::error \(place)title=\(Self.property("Stillwater: \(failure.kind)"))::\(Self.data(message.joined(separator: "\n")))"
    }
  }

  /// The text between two lines that keep anything in it from being read as a command.
  static func shielding(_ text: String) -> String {
    let mark = UUID().uuidString
    return "::stop-commands::\(mark)\n\(text)\n::\(mark)::"
  }

  private static func data(_ text: some StringProtocol) -> String { escaping("%\r\n", in: text) }
  private static func property(_ text: some StringProtocol) -> String {
    escaping("%\r\n:,", in: text)
  }

  private static func escaping(_ special: String, in text: some StringProtocol) -> String {
    text.unicodeScalars.map {
      special.unicodeScalars.contains($0) ? String(format: "%%%02X", $0.value) : String($0)
    }.joined()
  }
}
