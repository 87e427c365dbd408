#if canImport(FoundationNetworking)
  @_spi(Reflection) import Swift

  /// A stored property that another module does not expose, found by name and checked by type.
  @available(Stillwater 1, *)
  package struct StoredProperty: Sendable {
    package let type: Any.Type
    private let offset: Int

    /// Returns `nil` if `owner` has no such property, or has one of a type other than `expected`.
    package init?(_ name: String, of owner: Any.Type, as expected: Any.Type? = nil) {
      var found: (offset: Int, type: Any.Type)?
      // This is `.classType`, which is declared in a way that Swift 6 refuses.
      let classType: _EachFieldOptions = _EachFieldOptions(rawValue: 1)
      _forEachField(of: owner, options: owner is AnyClass ? classType : []) {
        (field: UnsafePointer<CChar>, offset: Int, type: Any.Type, _: _MetadataKind) in
        if String(cString: field) == name { found = (offset, type) }
        return found == nil
      }
      guard let found, expected == nil || expected == found.type else { return nil }
      (offset, type) = found
    }

    package func address(in object: AnyObject) -> UnsafeMutableRawPointer {
      Unmanaged.passUnretained(object).toOpaque() + offset
    }

    package func value(in object: AnyObject) -> Any {
      value(at: address(in: object))
    }

    package func value(inStruct owner: some Any) -> Any {
      withUnsafePointer(to: owner) { (start: UnsafePointer) in
        value(at: UnsafeRawPointer(start) + offset)
      }
    }

    /// Does nothing if the property is of another type.
    package func set<Value>(_ value: Value, in object: AnyObject) {
      guard Value.self == type else { return }
      address(in: object).assumingMemoryBound(to: Value.self).pointee = value
    }

    private func value(at address: UnsafeRawPointer) -> Any {
      func load<Value>(_: Value.Type) -> Any {
        address.assumingMemoryBound(to: Value.self).pointee
      }
      return _openExistential(type, do: load)
    }
  }
#endif
