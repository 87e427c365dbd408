import Foundation

/// Hands the body of one reply to the app, at that reply's pace. It belongs to the task's queue.
@available(Stillwater 1, *)
final class BodyDelivery: @unchecked Sendable {
  private let exchange: Exchange
  private let reply: Reply
  private let message: Reply.Message
  private var delivered: Data = Data()

  init(of transfer: Exchange.Transfer, in exchange: Exchange) {
    (self.exchange, reply, message) = (exchange, transfer.reply, transfer.message)
  }

  func begin() {
    guard message.isStreamed, let chunks: Reply.Chunks = reply.chunks else {
      return send(message.body) { [self] in end() }
    }
    exchange.feed = exchange.launch { [self] in await pump(chunks) }
  }

  /// Runs as a task, since the sequence is the user's code.
  private func pump(_ chunks: Reply.Chunks) async {
    do {
      try await chunks { [self] (chunk: Data) in
        let (wasSent, sent): (AsyncStream<Never>, AsyncStream<Never>.Continuation) =
          AsyncStream.makeStream()
        exchange.proceed(after: .zero) { [self] in send(chunk) { sent.finish() } }
        for await _ in wasSent {}
      }
      if !Task.isCancelled { exchange.proceed(after: .zero) { [self] in end() } }
    } catch {
      guard !Task.isCancelled else { return }
      let failure: URLError = exchange.failure(for: error, from: "The stream of a reply", at: nil)
      exchange.proceed(after: .zero) { [exchange] in exchange.fail(failure) }
    }
  }

  private func send(_ bytes: Data, then next: @escaping @Sendable () -> Void) {
    let room: Int = (reply.byteLimit ?? .max) - delivered.count
    guard room > 0 else { return end() }
    guard !bytes.isEmpty else { return next() }
    let count: Int = min(bytes.count, room, reply.bandwidth?.chunkSize ?? .max)
    let arrive: @Sendable () -> Void = { [self] in
      // A delegate may index its data from zero, which a slice does not allow.
      let chunk: Data = Data(bytes.prefix(count))
      delivered.append(chunk)
      exchange.port.didLoad(chunk)
      exchange.restartIdleTimeout()
      exchange.afterDelegate { [self] in send(bytes.dropFirst(count), then: next) }
    }
    guard let bandwidth: Reply.Bandwidth = reply.bandwidth else { return arrive() }
    let duration: Duration = bandwidth.duration(of: delivered.count..<delivered.count + count)
    exchange.awaited = exchange.proceed(
      after: duration, name: "the body of \(exchange.label)", arrive)
  }

  private func end() {
    guard reply.byteLimit != nil else { return exchange.finish(with: delivered) }
    exchange.fail(.networkConnectionLost, "The network connection was lost.")
  }
}
