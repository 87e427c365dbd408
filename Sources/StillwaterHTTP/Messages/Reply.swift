import Foundation

/// One definite answer to one request.
@available(Stillwater 1, *)
struct Reply: Sendable {
  enum Outcome {
    case message(Message)
    case failure(URLError)
    case silence
  }

  struct Message: Equatable {
    static let finalStatuses: ClosedRange<Int> = 200...999

    var status: Int
    var headers: Headers
    var body: Data

    /// Drops the headers that tell how a recorded body travelled, which no longer hold.
    mutating func removeTransportHeaders() {
      headers["Transfer-Encoding"] = nil
      headers["Content-Encoding"] = nil
      // With no body, the length may be that of a reply to HEAD. `framed` sets it right if not.
      if !body.isEmpty { headers["Content-Length"] = nil }
    }

    /// The message as a server sends it in reply to `method`.
    func framed(for method: String) -> Message {
      var framed: Message = self
      let hasNoContent: Bool = status == 204 || status == 304
      let keepsLength: Bool = method == "HEAD" && headers["Content-Length"] != nil
      if !hasNoContent && !keepsLength {
        framed.headers["Content-Length"] =
          headers["Transfer-Encoding"] == nil ? "\(body.count)" : nil
      }
      if hasNoContent || method == "HEAD" { framed.body = Data() }
      return framed
    }
  }

  struct Bandwidth {
    let bytesPerSecond: Int
    let chunkSize: Int

    /// How long the bytes at `range` take. Rounding does not add up from chunk to chunk.
    func duration(of range: Range<Int>) -> Duration {
      .nanoseconds(nanoseconds(for: range.upperBound) - nanoseconds(for: range.lowerBound))
    }

    private func nanoseconds(for count: Int) -> Int64 {
      (Duration.seconds(count) / bytesPerSecond).saturatedNanoseconds
    }
  }

  var outcome: Outcome
  var delay: Duration = .zero
  var bandwidth: Bandwidth?
  /// How much of the body arrives before the connection is lost, if it is.
  var byteLimit: Int?

  init(_ outcome: Outcome) {
    self.outcome = outcome
  }
}

@available(Stillwater 1, *)
extension URLError {
  /// An error that names the URL, as those of a real session do.
  init(_ code: Code, _ description: String, _ url: URL?) {
    var info: [String: Any] = [NSLocalizedDescriptionKey: description]
    info[NSURLErrorFailingURLErrorKey] = url
    self.init(code, userInfo: info)
  }
}
