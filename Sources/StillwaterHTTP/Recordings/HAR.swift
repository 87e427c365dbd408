import Foundation

/// The parts of an HTTP Archive that a stub needs. What some tools leave out is optional.
@available(Stillwater 1, *)
struct HAR: Decodable {
  struct Log: Decodable {
    let entries: [Entry]
  }

  struct Entry: Decodable {
    let startedDateTime: Scalar?
    let request: Request
    let response: Response?
  }

  struct Request: Decodable {
    let method: String
    let url: String
    let postData: PostData?
  }

  struct PostData: Decodable {
    let mimeType: String?
    let text: Scalar?
    /// The fields of a form, which some tools write in place of its text.
    let params: [Header]?

    private enum CodingKeys: CodingKey {
      case mimeType, text, params
    }

    /// A file must load whatever a tool has put here, since most requests never need it.
    init(from decoder: any Decoder) {
      let fields = try? decoder.container(keyedBy: CodingKeys.self)
      mimeType = try? fields?.decode(String.self, forKey: .mimeType)
      text = try? fields?.decodeIfPresent(Scalar.self, forKey: .text)
      params = try? fields?.decode([Header].self, forKey: .params)
    }
  }

  struct Response: Decodable {
    let status: Status
    let headers: [Header]?
    let content: Content?
    let redirectURL: String?
    let error: Scalar?
    /// What Playwright calls the error.
    let failureText: Scalar?

    private enum CodingKeys: String, CodingKey {
      case status, headers, content, redirectURL
      case error = "_error"
      case failureText = "_failureText"
    }
  }

  struct Header: Decodable {
    let name: String
    let value: Scalar?
  }

  struct Content: Decodable {
    let mimeType: String?
    let text: String?
    let encoding: String?
    let size: Scalar?
    let comment: Scalar?
    /// Where Playwright has put the body instead.
    let attachment: Scalar?

    private enum CodingKeys: String, CodingKey {
      case mimeType, text, encoding, size, comment
      case attachment = "_file"
    }
  }

  /// Text, which some tools write as a number or some other value.
  struct Scalar: Decodable {
    let text: String

    init(from decoder: any Decoder) throws {
      text = try (try? String(from: decoder)) ?? JSONValue(from: decoder).text
    }
  }

  /// A number, which some tools write as text.
  struct Status: Decodable {
    let value: Int

    init(from decoder: any Decoder) throws {
      let text: String = try Scalar(from: decoder).text
      guard let value: Int = Int(text.trimmed) else {
        throw FormatError(at: HAR.place(decoder.codingPath), "\(text.excerpt) is not a status.")
      }
      self.value = value
    }
  }

  let log: Log
}

@available(Stillwater 1, *)
extension HAR {
  init(_ data: Data) throws {
    var reader: LineReader = LineReader(data)
    reader.skipBlankLines()
    guard !reader.rest.isEmpty else { throw FormatError("The file is empty.") }
    do {
      self = try JSONDecoder().decode(HAR.self, from: data)
    } catch let error as DecodingError {
      throw Self.explain(error)
    }
  }

  private static func explain(_ error: DecodingError) -> FormatError {
    switch error {
    case .keyNotFound(let key, let context):
      let hint: String = context.codingPath.isEmpty ? " This is not a HAR file." : ""
      return FormatError(at: place(context.codingPath), "\"\(key.stringValue)\" is missing.\(hint)")
    case .valueNotFound(_, let context):
      return FormatError(at: place(context.codingPath), "A value is needed here, not null.")
    case .typeMismatch(_, let context):
      return FormatError(at: place(context.codingPath), context.debugDescription)
    case .dataCorrupted:
      return FormatError(
        "The file is not valid JSON in UTF-8. It may be cut short, or saved in another encoding.")
    @unknown default:
      return FormatError("\(error)")
    }
  }

  fileprivate static func place(_ path: [any CodingKey]) -> String {
    let steps: [String] = path.map { (key: any CodingKey) in
      key.intValue.map { (index: Int) in "[\(index)]" } ?? ".\(key.stringValue)"
    }
    return path.isEmpty ? "the top level" : String(steps.joined().dropFirst())
  }
}
