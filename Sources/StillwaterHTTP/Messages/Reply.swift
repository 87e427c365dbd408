import Foundation

/// One definite answer to one request.
@available(Stillwater 1, *)
struct Reply: Sendable {
  enum Outcome {
    case message(Message)
    case failure(URLError)
    case silence
    /// A recording that cannot be replayed, and why.
    case unusable(String)
  }

  /// Calls its argument with each part of a body, and waits for that before it makes the next.
  typealias Chunks = @Sendable (@Sendable (Data) async -> Void) async throws -> Void

  struct Message: Equatable {
    static let finalStatuses: ClosedRange<Int> = 200...999

    var status: Int
    var headers: Headers
    var body: Data
    /// Whether the body comes in `Reply.chunks`, so that its length is not ours to set.
    var isStreamed: Bool = false

    /// The message as a server sends it in reply to `method`.
    func framed(for method: String) -> Message {
      var framed: Message = self
      let hasNoContent: Bool = status == 204 || status == 304
      let keepsLength: Bool = isStreamed || (method == "HEAD" && headers["Content-Length"] != nil)
      if !hasNoContent && !keepsLength {
        framed.headers["Content-Length"] =
          headers["Transfer-Encoding"] == nil ? "\(body.count)" : nil
      }
      if hasNoContent || method == "HEAD" { (framed.body, framed.isStreamed) = (Data(), false) }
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
  var chunks: Chunks?
  /// Whether a request that is conditional gets a 304 in place of this.
  var isRevalidated: Bool = false
  /// What is odd about the recording that this came from.
  var warning: String?
  var delay: Duration = .zero
  /// How much later than `delay` a search may have it begin.
  var spread: Duration = .zero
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
