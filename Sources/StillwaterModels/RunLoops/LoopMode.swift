internal import CoreFoundation

/// A mode of a run loop.
struct LoopMode: Hashable {
  nonisolated(unsafe) static let `default`: LoopMode = LoopMode(string: kCFRunLoopDefaultMode)
  nonisolated(unsafe) static let common: LoopMode = LoopMode(string: kCFRunLoopCommonModes)

  let string: CFString

  private init(string: CFString) {
    self.string = string
  }

  init(_ address: UnsafeMutableRawPointer) {
    string = CFStringCreateCopy(nil, Unmanaged<CFString>.fromOpaque(address).takeUnretainedValue())
  }

  /// Reads the modes at `address`, where there is one mode, or an array or a set of them.
  static func all(in address: UnsafeMutableRawPointer) -> Set<LoopMode> {
    let object = Unmanaged<AnyObject>.fromOpaque(address).takeUnretainedValue()
    var values: [UnsafeRawPointer?] = [UnsafeRawPointer(address)]
    if CFGetTypeID(object) == CFArrayGetTypeID() {
      let array = unsafeDowncast(object, to: CFArray.self)
      values = (0..<CFArrayGetCount(array)).map { CFArrayGetValueAtIndex(array, $0) }
    } else if CFGetTypeID(object) == CFSetGetTypeID() {
      let set = unsafeDowncast(object, to: CFSet.self)
      values = Array(repeating: nil, count: CFSetGetCount(set))
      CFSetGetValues(set, &values)
    }
    return Set(values.compactMap { UnsafeMutableRawPointer(mutating: $0).map(LoopMode.init) })
  }

  static func == (left: LoopMode, right: LoopMode) -> Bool { CFEqual(left.string, right.string) }

  func hash(into hasher: inout Hasher) {
    hasher.combine(CFHash(string))
  }

  func retainedString() -> UnsafeMutableRawPointer {
    Unmanaged.passRetained(string).toOpaque()
  }
}
