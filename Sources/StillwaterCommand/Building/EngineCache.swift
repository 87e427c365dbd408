import Foundation
import StillwaterSearch
import StillwaterWorkers

/// The libraries that the command builds from the sources that it carries, once for each toolchain.
struct EngineCache: Sendable {
  /// Makes the manifest that of one shared library.
  private static let manifestEnding: String = """

    package.targets.removeAll { !FileManager.default.fileExists(atPath: "\\(Context.packageDirectory)/Sources/\\($0.name)") }
    package.products = [.library(name: "StillwaterEngine", type: .dynamic, targets: ["Stillwater"])]
    import Foundation

    """

  let folder: URL
  let isInstrumented: Bool
  private let toolchain: SwiftToolchain

  var isBuilt: Bool { folder.appending(path: Framework.engineLibrary).exists }
  /// For any build that has an engine in it.
  var variables: [String: String] { ["STILLWATER_INSTRUMENTED": isInstrumented ? "1" : "0"] }

  init(for toolchain: SwiftToolchain, isInstrumented: Bool) throws {
    (self.toolchain, self.isInstrumented) = (toolchain, isInstrumented)
    let key = StableID("\(toolchain) \(isInstrumented)").followed(by: StableID(packedEngine))
    folder = FileManager.default.urls(for: .cachesDirectory, in: .userDomainMask)[0].appending(
      path: "stillwater/\(String(key.bits, radix: 16))")
  }

  /// What the instrumented code of a program with no run in it calls. An engine's own definitions come first.
  func callbacks() throws -> URL {
    try make("libStillwaterCallbacks.so") { sources, library in
      let files = sources.appending(path: "Sources/CInterpose").path
      let defines = ["INTERPOSED", "INSTRUMENTED", "CALLBACKS_ALONE"].map { "-DSTILLWATER_\($0)" }
      return [
        toolchain.clang, "-shared", "-fPIC", "-O2", "-fblocks", "-Wl,-z,defs", "-I",
        "\(files)/include",
        "\(files)/InterposeMemory.c", "\(files)/InterposeAtomics.c", "-o", library.path,
      ] + defines
    }
  }

  func engine() throws -> URL {
    try make(Framework.engineLibrary, in: ".build/debug") { sources, _ in
      Console.note("Building the engine for this toolchain. That takes a few minutes, once.")
      return [
        "swift", "build", "--package-path", sources.path, "--build-system", "native",
        "-debug-info-format", "none",
        "--disable-index-store", "-Xlinker", "-Bsymbolic",
      ]
    }
  }

  /// `command` is given the folder of the sources, and the file that it is to make there.
  private func make(_ name: String, in subfolder: String = ".", by command: (URL, URL) -> [String])
    throws -> URL
  {
    let (files, library) = (FileManager.default, folder.appending(path: name))
    guard !library.exists else { return library }
    try? files.createDirectory(at: folder, withIntermediateDirectories: true)
    guard let lock = FolderLock(folder) else {
      throw Refusal(
        "\(folder.path) cannot be made. Set XDG_CACHE_HOME to a folder that you can write in.")
    }
    defer { lock.release() }
    guard !library.exists else { return library }
    let (sources, log) = (folder.appending(path: "sources"), folder.appending(path: "build.log"))
    let made = sources.appending(path: "\(subfolder)/\(name)")
    try unpack(to: sources, log: log)
    guard try BuildStep(command: command(sources, made), variables: variables, log: log).perform()
    else {
      throw Refusal("Stillwater's engine cannot be built with \(toolchain):\n\(log.tail)")
    }
    try files.moveItem(at: made, to: library)
    try files.removeItem(at: sources)
    return library
  }

  private func unpack(to sources: URL, log: URL) throws {
    try? FileManager.default.removeItem(at: sources)
    try FileManager.default.createDirectory(at: sources, withIntermediateDirectories: true)
    let (archive, manifest) = (
      sources.appending(path: "sources.tgz"), sources.appending(path: "Package.swift")
    )
    try Data(base64Encoded: packedEngine)?.write(to: archive)
    guard
      try BuildStep(command: ["tar", "-C", sources.path, "-xzmf", archive.path], log: log).perform()
    else {
      throw Refusal("The engine's sources cannot be unpacked:\n\(log.tail)")
    }
    try (Data(contentsOf: manifest) + Data(Self.manifestEnding.utf8)).write(to: manifest)
  }
}
