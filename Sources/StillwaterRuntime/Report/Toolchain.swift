import CInterpose
import Foundation
import Synchronization

/// The toolchain that this process runs on: where its libraries and tools are.
@available(Stillwater 1, *)
package enum Toolchain {
  /// The executable or a shared library.
  package struct Image {
    let path: String
    /// Where it is loaded.
    let base: UInt
    package let isUsers: Bool
    /// The last part of the path.
    package let name: String
  }

  /// The folder of the Swift runtime's libraries, unless those are linked into the executable.
  private static let libraryFolder: String? = {
    let address = unsafeBitCast(Int.self as Any.Type, to: UInt.self)
    var base: UInt = 0
    guard let path = stillwater_image_of(address, &base).map(String.init(cString:)), !path.isEmpty
    else { return nil }
    return URL(filePath: path).deletingLastPathComponent().path
  }()

  private static let executable: String = Bundle.main.executablePath ?? CommandLine.arguments[0]
  private static let imagesByBase: Mutex<[UInt: Image]> = Mutex([:])
  private static let imagesByCode: Mutex<[UInt: Image?]> = Mutex([:])

  /// The file that holds `address`.
  ///
  /// The tests may be in the executable, or in a shared library of any name. The system's libraries
  /// are told by the version at the end of their names, and the toolchain's by their folder.
  package static func image(holding address: UInt) -> Image? {
    var base: UInt = 0
    guard let path = stillwater_image_of(address, &base) else { return nil }
    return imagesByBase.withLock { images in
      images[base] = images[base] ?? image(at: String(cString: path), base: base)
      return images[base]
    }
  }

  private static func image(at path: String, base: UInt) -> Image {
    let file = path.isEmpty ? executable : path
    let isSystem = libraryFolder.map(path.hasPrefix) == true || path.fileName.contains(".so.")
    return Image(path: file, base: base, isUsers: !isSystem, name: file.fileName)
  }

  /// The file that holds code which calls a hook. It remembers its answers, since a lookup takes microseconds.
  package static func image(ofCaller address: UInt) -> Image? {
    imagesByCode.withLock { images in
      if let known = images[address] { return known }
      images[address] = .some(image(holding: address))
      return images[address, default: nil]
    }
  }

  package static func isInXCTest(_ address: UInt) -> Bool {
    image(ofCaller: address)?.name == "libXCTest.so"
  }

  package static func isInTesting(_ address: UInt) -> Bool {
    image(ofCaller: address)?.name == "libTesting.so"
  }

  package static func isInFoundation(_ address: UInt) -> Bool {
    image(ofCaller: address)?.name == "libFoundation.so"
  }

  /// Runs a tool with `lines` as further arguments. Returns nothing if it cannot be run.
  static func run(_ tool: String, _ options: [String], lines: [String]) -> String {
    #if os(Linux)
      guard !lines.isEmpty, let path = find(tool) else { return "" }
      // With no variables, the symbolizer has no server to ask for debug information.
      return (try? Subprocess(running: [path] + options + lines, environment: [:]))?.output ?? ""
    #else
      return ""
    #endif
  }

  private static func find(_ tool: String) -> String? {
    let searchPath = ProcessInfo.processInfo.environment["PATH"] ?? ""
    let folders: [String] =
      (libraryFolder.map { ["\($0)/../../../bin"] } ?? []) + searchPath.components(separatedBy: ":")
    return folders.map { "\($0)/\(tool)" }.first(where: FileManager.default.isExecutableFile)
  }
}
