/// Replies keep their headers in the same type.
@available(Stillwater 1, *)
typealias Headers = StubRequest.Headers

@available(Stillwater 1, *)
extension StubRequest {
  /// Header fields, whose names are compared without regard to letter case.
  public struct Headers: Sendable {
    private var fields: [(key: String, value: String)] = []

    init(_ dictionary: [String: String]) {
      fields = dictionary.sorted(by: <)
    }

    /// The value of a field. The values of a repeated field are joined by commas.
    public internal(set) subscript(name: String) -> String? {
      get {
        let values: [String] = values(of: name)
        return values.isEmpty ? nil : values.joined(separator: ", ")
      }
      set {
        let lowercased: String = name.lowercased()
        fields.removeAll { (field: Element) in field.key.lowercased() == lowercased }
        if let newValue { add(name, newValue) }
      }
    }

    /// One entry for each name, spelt as it was first given.
    var dictionary: [String: String] {
      var spellings: [String: String] = [:]
      var result: [String: String] = [:]
      for (name, value): Element in fields {
        let spelling: String = spellings[name.lowercased()] ?? name
        spellings[name.lowercased()] = spelling
        result[spelling] =
          result[spelling].map { (before: String) in "\(before), \(value)" } ?? value
      }
      return result
    }

    func values(of name: String) -> [String] {
      let lowercased: String = name.lowercased()
      return fields.filter { (field: Element) in field.key.lowercased() == lowercased }.map(\.value)
    }

    mutating func add(_ name: String, _ value: String) {
      fields.append((name, value))
    }
  }
}

@available(Stillwater 1, *)
extension StubRequest.Headers: RandomAccessCollection {
  /// The position of the first field.
  public var startIndex: Int { fields.startIndex }

  /// The position after the last field.
  public var endIndex: Int { fields.endIndex }

  /// The name and value of the field at `position`.
  public subscript(position: Int) -> (key: String, value: String) {
    fields[position]
  }
}

@available(Stillwater 1, *)
extension StubRequest.Headers: ExpressibleByDictionaryLiteral, Equatable, CustomStringConvertible {
  /// Makes headers to compare a request's with.
  public init(dictionaryLiteral elements: (String, String)...) {
    fields = elements
  }

  /// Whether both have the same fields, in any order and with names in any letter case.
  public static func == (left: Self, right: Self) -> Bool {
    (left.fields + right.fields).allSatisfy { (field: Element) in
      left[field.key] == right[field.key]
    }
  }

  /// Each field as `name: value`.
  public var description: String {
    fields.map { (field: Element) in "\(field.key): \(field.value)" }.description
  }
}
