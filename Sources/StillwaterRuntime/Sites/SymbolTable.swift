import CInterpose
import Foundation
import Synchronization

/// The mangled names of one file's functions and variables, by address.
@available(Stillwater 1, *)
package final class SymbolTable: @unchecked Sendable {
  struct Entry {
    let start: UInt
    let size: UInt
    let name: UnsafePointer<CChar>
  }

  /// By where each file is loaded.
  private static let tables: Mutex<[UInt: SymbolTable]> = Mutex([:])

  private let entries: [Entry]

  /// The name of what is at `address`. The first call for a file reads its table.
  package static func name(at address: UInt) -> String? {
    entry(at: address).map { String(cString: $0.name) }
  }

  /// The addresses of the function or variable that holds `address`.
  static func extent(at address: UInt) -> Range<UInt>? {
    entry(at: address).map { $0.start..<$0.start + $0.size }
  }

  private static func entry(at address: UInt) -> Entry? {
    guard let image = Toolchain.image(holding: address) else { return nil }
    let table = tables.withLock { tables in
      let table = tables[image.base] ?? SymbolTable(of: image)
      tables[image.base] = table
      return table
    }
    return table.entry(at: address)
  }

  /// The address of a symbol that is not exported, in the file that defines `type`.
  package static func address(of name: String, beside type: AnyClass) -> UnsafeMutableRawPointer? {
    address(beside: type) { strcmp($0, name) == 0 }
  }

  static func address(beside type: Any.Type, where isWanted: (UnsafePointer<CChar>) -> Bool)
    -> UnsafeMutableRawPointer?
  {
    let image = Toolchain.image(holding: unsafeBitCast(type, to: UInt.self))
    let entry = image.flatMap { entries(of: $0).first { isWanted($0.name) } }
    return entry.flatMap { UnsafeMutableRawPointer(bitPattern: $0.start) }
  }

  /// In no order. With `onlyWritable`, these are the variables that the program can change.
  static func entries(of image: Toolchain.Image, onlyWritable: Bool = false) -> [Entry] {
    #if os(Linux)
      Capture.seesInsideSteps ? Entry.all(in: image, onlyWritable: onlyWritable) : []
    #else
      []
    #endif
  }

  private init(of image: Toolchain.Image) {
    entries = Self.entries(of: image).sorted { $0.start < $1.start }
  }

  private func entry(at address: UInt) -> Entry? {
    var candidates = entries.indices
    while candidates.count > 1 {
      let middle = candidates.lowerBound + candidates.count / 2
      candidates =
        entries[middle].start <= address
        ? middle..<candidates.upperBound : candidates.lowerBound..<middle
    }
    return entries[candidates].first { address &- $0.start < $0.size }
  }
}
