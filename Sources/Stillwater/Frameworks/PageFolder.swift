import Foundation
import StillwaterRuntime
import Synchronization
import Testing

/// Where the pages of reported failures go. A page quotes source code, so the folder is private.
@available(Stillwater 1, *)
struct PageFolder {
  private struct NotOwned: LocalizedError {
    var errorDescription: String? { "It is a link, or belongs to another user." }
  }

  private static let variable: String = "STILLWATER_PAGES"
  private static let privateMode: Int = 0o700
  /// How many failures of this process have had each name.
  private static let nameCounts: Mutex<[String: Int]> = Mutex([:])

  private let url: URL
  /// The default folder is in a place that all users can write to.
  private let isDefault: Bool

  /// `nil` if pages are turned off.
  init?() {
    let setting = ProcessInfo.processInfo.environment[Self.variable] ?? ""
    guard setting.lowercased() != "off" else { return nil }
    isDefault = setting.isEmpty
    url =
      isDefault
      ? FileManager.default.temporaryDirectory.appendingPathComponent("Stillwater-\(getuid())")
      : URL(fileURLWithPath: NSString(string: setting).expandingTildeInPath)
  }

  /// Writes the page and attaches it. Returns its path, or warns and returns `nil`.
  func publish(_ report: Report, of settings: RunSettings) -> String? {
    let (name, html) = (Self.newName(for: report, of: settings), report.html)
    if Test.running != nil { Attachment.record(html, named: name) }
    let file = url.appendingPathComponent(name)
    do {
      try prepare()
      try Data(html.utf8).write(to: file, options: .atomic)
      return file.path
    } catch {
      let message = """
        The page of this failure could not be written in \(url.path): \(error.localizedDescription) \
        Set \(Self.variable) to another folder, or to `off`.
        """
      TestReporter.warn(message, at: report.location)
      return nil
    }
  }

  /// One test can fail in the same way more than once, as in a loop, so repeats are numbered.
  private static func newName(for report: Report, of settings: RunSettings) -> String {
    let words = settings.testName.split { !$0.isASCII || !($0.isLetter || $0.isNumber) }
    let name = "\(words.joined(separator: "-").prefix(40))-\(report.fingerprint(in: settings))"
    let count = nameCounts.withLock { counts in
      counts[name, default: 0] += 1
      return counts[name, default: 0]
    }
    return count == 1 ? "\(name).html" : "\(name)-\(count).html"
  }

  /// A folder that the user has named, and that is there already, keeps its permissions.
  private func prepare() throws {
    let (files, mode) = (FileManager.default, [FileAttributeKey.posixPermissions: Self.privateMode])
    if !files.fileExists(atPath: url.path) {
      try files.createDirectory(at: url, withIntermediateDirectories: true, attributes: mode)
    }
    guard isDefault else { return }
    var status = stat()
    guard lstat(url.path, &status) == 0, status.st_mode & S_IFMT == S_IFDIR,
      status.st_uid == geteuid()
    else { throw NotOwned() }
    try files.setAttributes(mode, ofItemAtPath: url.path)
  }
}
