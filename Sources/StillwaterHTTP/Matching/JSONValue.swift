import Foundation

/// Any JSON, compared by meaning: `1.0` equals `1`, and `true` does not.
@available(Stillwater 1, *)
enum JSONValue: Hashable, Sendable {
  case null
  case bool(Bool)
  case integer(Int64)
  case largeInteger(UInt64)
  case number(Double)
  case string(String)
  case array([JSONValue])
  case object([String: JSONValue])

  init(_ data: Data) throws {
    self = try JSONDecoder().decode(JSONValue.self, from: data)
  }

  var text: String {
    String(decoding: (try? JSONEncoder.sortingKeys.encode(self)) ?? Data(), as: UTF8.self)
  }
}

@available(Stillwater 1, *)
extension JSONValue: Codable {
  init(from decoder: any Decoder) throws {
    let container: any SingleValueDecodingContainer = try decoder.singleValueContainer()
    if container.decodeNil() {
      self = .null
    } else if let value: Bool = try? container.decode(Bool.self) {
      self = .bool(value)
    } else if let value: String = try? container.decode(String.self) {
      self = .string(value)
    } else if let value: Int64 = try? container.decode(Int64.self) {
      self = .integer(value)
    } else if let value: UInt64 = try? container.decode(UInt64.self) {
      self = .largeInteger(value)
    } else if let value: Double = try? container.decode(Double.self) {
      self = .number(value)
    } else if let values: [JSONValue] = try? container.decode([JSONValue].self) {
      self = .array(values)
    } else {
      self = .object(try container.decode([String: JSONValue].self))
    }
  }

  func encode(to encoder: any Encoder) throws {
    var container: any SingleValueEncodingContainer = encoder.singleValueContainer()
    switch self {
    case .null: try container.encodeNil()
    case .bool(let value): try container.encode(value)
    case .integer(let value): try container.encode(value)
    case .largeInteger(let value): try container.encode(value)
    case .number(let value): try container.encode(value)
    case .string(let value): try container.encode(value)
    case .array(let values): try container.encode(values)
    case .object(let members): try container.encode(members)
    }
  }
}
