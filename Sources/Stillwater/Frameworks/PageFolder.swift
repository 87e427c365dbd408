import Foundation
import StillwaterRuntime
import Testing

/// Where the pages of reported failures go.
@available(Stillwater 1, *)
struct PageFolder {
  private static let variable: String = "STILLWATER_PAGES"

  private let url: URL

  /// `nil` if pages are turned off.
  init?() {
    let setting: String = ProcessInfo.processInfo.environment[Self.variable] ?? ""
    guard setting.lowercased() != "off" else { return nil }
    // Users who share a machine cannot write in each other's folders.
    url =
      setting.isEmpty
      ? FileManager.default.temporaryDirectory.appendingPathComponent("Stillwater-\(getuid())")
      : URL(fileURLWithPath: NSString(string: setting).expandingTildeInPath)
  }

  /// Writes the page and attaches it. Returns its path, or warns and returns `nil`.
  func publish(_ report: Report, ofTest test: String) -> String? {
    let words: [Substring] = test.split { !$0.isASCII || !($0.isLetter || $0.isNumber) }
    let name: String = "\(words.joined(separator: "-").prefix(40))-\(report.fingerprint).html"
    let html: String = report.html
    if Test.running != nil { Attachment.record(html, named: name) }
    let file: URL = url.appendingPathComponent(name)
    do {
      try FileManager.default.createDirectory(at: url, withIntermediateDirectories: true)
      try Data(html.utf8).write(to: file, options: .atomic)
      return file.path
    } catch {
      let message: String = """
        The page of this failure could not be written in \(url.path): \(error.localizedDescription) \
        Set \(Self.variable) to another folder, or to `off`.
        """
      TestReporter.warn(message, at: report.location)
      return nil
    }
  }
}
