import Foundation
import StillwaterSearch

/// A script that stands in for Swift's frontend, and adds the instrumentation.
///
/// Swift 6.3 crashes as it instruments some `inout` uses, as in swift-collections. SwiftPM has no flags for single
/// modules of a dependency, so the script compiles such files again without, and records their module.
struct InstrumentingCompiler {
  /// Given to the frontend, this links no sanitizer.
  static let flags: [String] = ["-sanitize=thread", "-Xllvm", "-tsan-instrument-func-entry-exit=0"]

  private let toolchain: SwiftToolchain
  private let folder: URL
  private var record: URL { folder.appending(path: "uninstrumented-modules.txt") }

  /// `folder` is that of one build.
  init(of toolchain: SwiftToolchain, in folder: URL) {
    (self.toolchain, self.folder) = (toolchain, folder)
  }

  /// The modules of which some files have been compiled without instrumentation.
  var failedModules: [String] {
    Set(((try? String(contentsOf: record, encoding: .utf8)) ?? "").split(separator: "\n")).sorted()
      .map(String.init)
  }

  /// Returns the flags that make `swiftc` use it.
  func install() throws -> [String] {
    let script = """
      #!/bin/sh
      frontend=\(toolchain.frontend.quotedForShell)
      case $1 in -frontend|@*) ;; *) exec "$frontend" "$@" ;; esac
      { errors=$("$frontend" "$@" \(Self.flags.joined(separator: " ")) 2>&1 >&3); status=$?; } 3>&1 2>/dev/null
      case $status in
        132|134|139) ;;
        *) [ -z "$errors" ] || printf '%s\\n' "$errors" >&2; exit $status ;;
      esac
      "$frontend" "$@" || exit
      for word; do case $word in @*) tr -d '"' < "${word#@}" ;; *) printf '%s\\n' "$word" ;; esac; done |
        sed -n '/^-module-name$/{n;p;}' >> \(record.path.quotedForShell)

      """
    // Another script has another name, so that SwiftPM builds again.
    let root = folder.appending(path: "compiler-\(String(StableID(script).bits, radix: 16))")
    let (files, file) = (FileManager.default, root.appending(path: "bin/swift-frontend"))
    if !files.isExecutableFile(atPath: file.path) {
      try? files.removeItem(at: root)
      try files.createDirectory(
        at: file.deletingLastPathComponent(), withIntermediateDirectories: true)
      // The driver looks for macros beside the frontend.
      for name in ["lib", "local"] {
        try files.createSymbolicLink(
          at: root.appending(path: name), withDestinationURL: toolchain.root.appending(path: name))
      }
      try Data(script.utf8).write(to: file)
      try files.setAttributes([.posixPermissions: 0o755], ofItemAtPath: file.path)
    }
    return ["-driver-use-frontend-path", file.path, "-resource-dir", toolchain.resources.path]
  }
}
