#if INTERPOSED
  import CInterpose

  /// The address sanitizer's allocator is linked into the tests' own file. A step that a signal finds in there may be
  /// half way through a change of its lists, as in the C library's, and must not be parked or dropped.
  ///
  /// The thread sanitizer holds a signal back until it has left its allocator.
  @available(Stillwater 1, *)
  enum SanitizerCode {
    /// Tells the signal handlers where that code is.
    static func locate() {
      guard stillwater_is_sanitized(),
        let image = Toolchain.image(holding: unsafeBitCast(Run.self as Any.Type, to: UInt.self))
      else { return }
      let entries = SymbolTable.entries(of: image)
      let inNamespace = { (name: String) in
        entries.filter { String(cString: $0.name).hasPrefix(name) }
      }
      let own = inNamespace("_ZN6__asan")
      guard !own.isEmpty else { return }
      for entry in own + inNamespace("_ZN11__sanitizer") {
        stillwater_note_sanitizer_code(entry.start, entry.size)
      }
    }
  }
#endif
