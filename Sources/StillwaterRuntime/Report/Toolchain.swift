import CInterpose
import Foundation
import Synchronization

/// The toolchain that this process runs on: where its libraries and tools are.
@available(Stillwater 1, *)
enum Toolchain {
  /// The executable or a shared library.
  struct Image {
    let path: String
    /// Where it is loaded.
    let base: UInt
    let isUsers: Bool
  }

  /// The folder of the Swift runtime's libraries.
  private static let libraryFolder: String? = {
    let address: UInt = unsafeBitCast(Int.self as Any.Type, to: UInt.self)
    var base: UInt = 0
    guard let path: UnsafePointer<CChar> = stillwater_image_of(address, &base) else { return nil }
    return URL(filePath: String(cString: path)).deletingLastPathComponent().path
  }()

  private static let executable: String = Bundle.main.executablePath ?? CommandLine.arguments[0]
  private static let libraryNames: Mutex<[UInt: String]> = Mutex([:])

  /// The file that holds `address`.
  static func image(holding address: UInt) -> Image? {
    var base: UInt = 0
    guard let path: String = stillwater_image_of(address, &base).map(String.init(cString:)) else {
      return nil
    }
    let isLibrary: Bool = path.fileName.hasPrefix("lib") && path.contains(".so")
    guard isLibrary else { return Image(path: executable, base: base, isUsers: true) }
    let isSystem: Bool = path.hasPrefix(libraryFolder ?? "/usr/") || path.contains(".so.")
    return Image(path: path, base: base, isUsers: !isSystem)
  }

  static func isInXCTest(_ address: UInt) -> Bool {
    libraryName(holding: address) == "libXCTest.so"
  }

  static func isInFoundation(_ address: UInt) -> Bool {
    libraryName(holding: address) == "libFoundation.so"
  }

  /// Remembers its answers, since looking an address up takes microseconds.
  private static func libraryName(holding address: UInt) -> String {
    libraryNames.withLock { names in
      let name: String = names[address] ?? image(holding: address)?.path.fileName ?? ""
      names[address] = name
      return name
    }
  }

  /// Runs a tool with `lines` as further arguments. Returns nothing if it cannot be run.
  static func run(_ tool: String, _ options: [String], lines: [String]) -> String {
    #if os(Linux)
      guard !lines.isEmpty, let path: String = find(tool) else { return "" }
      // With no variables, the symbolizer has no server to ask for debug information.
      return (try? Subprocess(running: [path] + options + lines, environment: [:]))?.output ?? ""
    #else
      return ""
    #endif
  }

  private static func find(_ tool: String) -> String? {
    let searchPath: String = ProcessInfo.processInfo.environment["PATH"] ?? ""
    let folders: [String] =
      (libraryFolder.map { ["\($0)/../../../bin"] } ?? []) + searchPath.components(separatedBy: ":")
    return folders.map { "\($0)/\(tool)" }.first(where: FileManager.default.isExecutableFile)
  }
}
