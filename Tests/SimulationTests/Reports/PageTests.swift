import Foundation
import Stillwater
import TestSupport
import Testing

@Suite final class PageTests {
  private let folder = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)

  deinit {
    try? FileManager.default.removeItem(at: folder)
  }

  @Test func usersTextStaysText() async throws {
    let outcome = await Explorer().run { sim in
      await Task(name: "<img src=name>") {
        sim.note("<script>" + "note</script>")  // <iframe src="source">
      }.value
      throw Bug("</title><svg onload=verdict>")
    }
    let html = try #require(outcome.failure).html
    for tag in ["img src=name", "script", "iframe src=", "svg onload=verdict"] {
      #expect(html.contains("&#60;\(tag)") && !html.contains("<\(tag)"))
    }
    #expect(!html.contains("://") && !html.contains("url("))
  }

  @Test(arguments: [
    "let é = 1\nsecond\n", "\u{FEFF}let é = 1\r\nsecond\r\n", "\tlet é = 1 \rsecond",
  ])
  func aSourceLineIsQuotedHoweverItsFileWasSaved(source: String) async throws {
    let file = folder.appending(path: "Saved.swift")
    try FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    try Data(source.utf8).write(to: file)
    let failure = await failure { sim in
      for line in 0...9 { sim.note("here", filePath: file.path, line: line) }
      throw Bug()
    }
    let html = try #require(failure).html
    #expect(html.contains("Saved.swift:1</small><code>let é = 1</code>"))
    #expect(html.contains("Saved.swift:2</small><code>second</code>"))
    #expect(html.contains("Saved.swift:9</small></div>"))
  }

  @Test func aLongRunOpensInParts() async throws {
    let outcome = await Explorer().run { sim in
      for _ in 0..<5_000 { sim.note("tick") }
      throw Bug()
    }
    let lines = try #require(outcome.failure).html.utf8.split(separator: UInt8(ascii: "\n"))
    #expect(lines.count { $0.starts(with: "<div class=row id".utf8) } == 5_000)
    #expect(lines.count { $0.starts(with: "<details>".utf8) } == 11)
  }

  @Test func aReportedFailureWritesItsPageAndAPassingTestNone() async throws {
    let environment = ["STILLWATER_PAGES": folder.path]
    _ = try await ChildProcess.swiftTesting("SimulationFailures/passes", environment: environment)
    #expect(!FileManager.default.fileExists(atPath: folder.path))

    let children = [
      try await ChildProcess.swiftTesting(
        "SimulationFailures/expectsInAS", environment: environment),
      try await ChildProcess.xctest(
        "FailingSuite.SimulationXCTests/testThrowsInASearch", environment: environment),
    ]
    for child in children {
      let line = try #require(child.lines(containing: "Page: \(folder.path)/").first)
      let html = try String(contentsOfFile: String(line.drop { $0 != "/" }), encoding: .utf8)
      #expect(html.hasPrefix("<!doctype html>") && html.contains("class=\"card forced\""))
    }
    #expect(children[0].output.contains("Attached 'expectsInASearch-"))
    #expect(try FileManager.default.contentsOfDirectory(atPath: folder.path).count == 2)
  }

  @Test(arguments: [false, true])
  func theDefaultFolderIsPrivateAndEachFailureHasAPage(isLink: Bool) async throws {
    let (files, parent) = (FileManager.default, temporaryPath())
    let folder = "\(parent)/Stillwater-\(getuid())"
    defer { try? files.removeItem(atPath: parent) }
    try files.createDirectory(
      atPath: isLink ? "\(parent)/other" : folder, withIntermediateDirectories: true)
    if isLink { try files.createSymbolicLink(atPath: folder, withDestinationPath: "other") }
    for _ in 0..<2 {
      _ = try await ChildProcess.swiftTesting(
        "failsTwiceAlike", environment: ["TMPDIR": parent, "STILLWATER_PAGES": ""])
    }
    #expect(try files.contentsOfDirectory(atPath: folder).count == (isLink ? 0 : 4))
    #expect(
      try isLink || files.attributesOfItem(atPath: folder)[.posixPermissions] as? Int == 0o700)
  }

  @Test(arguments: ["off", "/dev/null/pages"]) func withNoFolderTheFailureStands(setting: String)
    async throws
  {
    let child = try await ChildProcess.swiftTesting(
      "SimulationFailures/leaks", environment: ["STILLWATER_PAGES": setting])
    #expect(child.status == 1 && child.output.contains("Leak at 0s"))
    #expect(!child.output.contains("Page:"))
    #expect(
      child.lines(containing: isSwift63OrLater ? "recorded a warning" : ": warning: ").count
        == (setting == "off" ? 0 : 1))
  }
}
