import Foundation
import StillwaterRuntime

/// The places that the results go to.
struct Outputs: Sendable {
  private let options: Options
  private let folder: URL
  private let xunitFile: URL?
  /// The folder that GitHub Actions wants an annotation's path to be relative to. It is `nil` anywhere else.
  private let workspace: String?

  /// Checks the places now, so that a night's search is not lost to a mistyped path.
  init(for options: Options, of package: URL, defaultFolder: URL) throws {
    self.options = options
    folder = options.output.map { URL(filePath: $0).absoluteURL.standardized } ?? defaultFolder
    xunitFile = options.xunitOutput.map { URL(filePath: $0).absoluteURL.standardized }
    workspace =
      Variables.value(of: "GITHUB_ACTIONS") == "true"
      ? Variables.value(of: "GITHUB_WORKSPACE") ?? package.path : nil
    let files = FileManager.default
    if options.output == nil { try? files.removeItem(at: folder) }
    for (flag, file) in [
      ("--output", folder.appending(path: "index.html")), ("--xunit-output", xunitFile),
    ] {
      guard let file else { continue }
      let parent = file.deletingLastPathComponent()
      try? files.createDirectory(at: parent, withIntermediateDirectories: true)
      var isFolder: ObjCBool = false
      let exists = files.fileExists(atPath: file.path, isDirectory: &isFolder)
      guard files.isWritableFile(atPath: exists ? file.path : parent.path + "/."),
        !isFolder.boolValue
      else {
        throw Refusal("\(file.path) cannot be written. Give `\(flag)` another path.")
      }
    }
  }

  func publish(_ results: Results) throws {
    let index = folder.appending(path: "index.html")
    let summary = "\(Summary(results: results, options: options).text)\nPages: \(index.path)"
    if let workspace {
      let annotations = Annotations(results: results, options: options, workspace: workspace)
      Console.print(([Annotations.shielding(summary)] + annotations.lines).joined(separator: "\n"))
    } else {
      Console.print(summary)
    }
    for (number, test) in results.failed.enumerated() {
      guard let html = test.failure?.html else { continue }
      try Data(html.utf8).write(to: folder.appending(path: IndexPage.pageName(for: number)))
    }
    try Data(IndexPage(results: results, options: options).html.utf8).write(to: index)
    if let xunitFile {
      try Data(XUnit(results: results, options: options).xml.utf8).write(to: xunitFile)
    }
  }
}
