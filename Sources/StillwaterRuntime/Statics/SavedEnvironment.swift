import Foundation

/// The environment variables of the process, as they were. The C library never frees an entry, so its address will do.
struct SavedEnvironment {
  private let entries: [UnsafeMutablePointer<CChar>] = Self.current

  private static var current: [UnsafeMutablePointer<CChar>] {
    #if os(Linux)
      guard let list: UnsafeMutablePointer = .some(environ) else { return [] }
      return (0...).lazy.map { list[$0] }.prefix { $0 != nil }.compactMap(\.self)
    #else
      []
    #endif
  }

  var hasChanged: Bool { Self.current != entries }

  func restore() {
    guard hasChanged else { return }
    #if os(Linux)
      clearenv()
    #endif
    for entry in entries { putenv(entry) }
  }
}
