import Foundation
import PackagePlugin

/// Packs the engine's sources into the command, which is then one file that can build an engine for any toolchain.
@main
struct PackEngine: BuildToolPlugin {
  /// The archive has no dates or owners, so the same sources always give the same text.
  private static let script: String = """
    set -e; root=$1; file=$2; shift 2
    tar -C "$root" --sort=name --mtime=@0 --owner=0 --group=0 --numeric-owner --mode=go=rX -czf "$file.tgz" "$@"
    { printf 'let packedEngine: String = "'; base64 -w0 "$file.tgz"; echo '"'; } > "$file"
    """

  func createBuildCommands(context: PluginContext, target: Target) throws -> [Command] {
    let root = context.package.directoryURL
    let library = try context.package.targets(named: ["Stillwater"])[0]
    let modules = [library] + library.recursiveTargetDependencies
    let paths = ["Package.swift"] + modules.map { "Sources/\($0.name)" }.sorted()
    let files = modules.flatMap { $0.sourceModule?.sourceFiles.map(\.url) ?? [] }
    let output = context.pluginWorkDirectoryURL.appending(path: "PackedEngine.swift")
    return [
      .buildCommand(
        displayName: "Packing the engine's sources", executable: URL(filePath: "/bin/sh"),
        arguments: ["-c", Self.script, "sh", root.path, output.path] + paths,
        inputFiles: [root.appending(path: "Package.swift")] + files, outputFiles: [output])
    ]
  }
}
