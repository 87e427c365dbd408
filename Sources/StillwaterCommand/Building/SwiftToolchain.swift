import Foundation
import StillwaterRuntime

/// The `swift` on the path, which need not be the one that the command was built with.
struct SwiftToolchain: Sendable, CustomStringConvertible {
  private struct Info: Decodable {
    struct Target: Decodable { let triple: String }
    struct Paths: Decodable { let runtimeResourcePath: String }

    let compilerVersion: String
    let target: Target
    let paths: Paths
  }

  private static let oldestVersion: [Int] = [6, 2]

  let description: String
  let resources: URL
  /// The folder that has `bin` and `lib`.
  let root: URL

  var swiftc: String { root.appending(path: "bin/swiftc").path }
  var frontend: String { root.appending(path: "bin/swift-frontend").path }
  var clang: String { root.appending(path: "bin/clang").path }

  init() throws(Refusal) {
    let answer = try? Subprocess(
      running: ["swift", "-print-target-info"], environment: ProcessInfo.processInfo.environment)
    guard let answer else {
      throw Refusal("`swift` was not found. Install Swift 6.2 or later, and put it on the PATH.")
    }
    try self.init(targetInfo: answer.output)
  }

  init(targetInfo json: String) throws(Refusal) {
    guard let info = try? JSONDecoder().decode(Info.self, from: Data(json.utf8)),
      let (_, major, minor) = info.compilerVersion.firstMatch(of: /Swift version (\d+)\.(\d+)/)?
        .output
    else {
      throw Refusal(
        "`swift -print-target-info` gave no version. Check that `swift --version` works.")
    }
    guard ![major, minor].compactMap({ Int($0) }).lexicographicallyPrecedes(Self.oldestVersion)
    else {
      throw Refusal("This is Swift \(major).\(minor). Put Swift 6.2 or later first on the PATH.")
    }
    guard info.target.triple.wholeMatch(of: /(x86_64|aarch64)-\w+-linux(-gnu)?/) != nil else {
      throw Refusal(
        "This toolchain builds for \(info.target.triple). Use Linux with glibc, on x86_64 or aarch64."
      )
    }
    resources = URL(filePath: info.paths.runtimeResourcePath)
    root = resources.deletingLastPathComponent().deletingLastPathComponent()
    description = "\(info.compilerVersion) for \(info.target.triple), in \(root.path)"
  }
}
