import Foundation

/// A reply as a tool saved it: its body decoded, and its headers as they travelled.
@available(Stillwater 1, *)
struct Recording {
  let status: Int
  let headers: Headers
  let body: Data
  /// Whether the tool has changed the text's encoding, and so its length.
  var isTranscoded: Bool = false

  private var encoding: String? { headers["Content-Encoding"]?.lowercased() }
  private var length: Int? { headers["Content-Length"].flatMap { (text: String) in Int(text) } }

  /// The `Content-Encoding`, if the body looks as if it had never been decoded.
  var remainingCompression: String? {
    let type: String = headers["Content-Type"]?.lowercased() ?? ""
    let isCompressed: Bool =
      switch encoding {
      case "gzip", "x-gzip": body.starts(with: [0x1F, 0x8B]) && !type.contains("gzip")
      case "zstd": body.starts(with: [0x28, 0xB5, 0x2F, 0xFD])
      case "br", "deflate":
        (hasZlibHeader || body.count == length || type.contains("json") || type.contains("utf-8"))
          && String(validating: body, as: UTF8.self) == nil
      default: false
      }
    return isCompressed ? encoding : nil
  }

  /// Without the headers that tell how the body travelled, which no longer hold.
  func reply(named name: String) -> Reply {
    var message: Reply.Message = Reply.Message(status: status, headers: headers, body: body)
    message.headers["Transfer-Encoding"] = nil
    message.headers["Content-Encoding"] = nil
    // With no body, the length may be that of a reply to HEAD. `framed` sets it right if not.
    if !body.isEmpty { message.headers["Content-Length"] = nil }
    var reply: Reply = Reply(.message(message))
    if let length, length != body.count, !body.isEmpty, encoding == nil, !isTranscoded {
      reply.warning = """
        The body in \(name) has \(body.count) bytes, but its Content-Length is \(length). It may be \
        cut short. If it was edited on purpose, remove that header.
        """
    }
    return reply
  }

  /// See RFC 1950. Brotli and raw deflate have no signature.
  private var hasZlibHeader: Bool {
    let start: [Int] = body.prefix(2).map(Int.init)
    return start.count == 2 && start[0] & 0x8F == 8 && (start[0] << 8 + start[1]).isMultiple(of: 31)
  }
}
