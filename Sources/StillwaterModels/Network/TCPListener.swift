/// The connections that have reached a listening socket, and have yet to be accepted.
final class TCPListener {
  var backlog: Int
  /// Each connection to this listener begins with buffers of these sizes.
  var buffers: (send: Int, receive: Int)
  /// Whether the real socket listens too, for `sim.outside`.
  var isOpenToOutside: Bool = false
  private(set) var edgeCount: Int = 0
  private var pending: [TCPStream] = []

  init(backlog: Int, buffers: (send: Int, receive: Int)) {
    (self.backlog, self.buffers) = (backlog, buffers)
  }

  /// Linux takes one more than it is asked to.
  var hasRoom: Bool { pending.count <= backlog }
  var isEmpty: Bool { pending.isEmpty }

  func holds(_ stream: TCPStream) -> Bool { pending.contains { $0 === stream } }

  func admit(_ stream: TCPStream) {
    pending.append(stream)
    edgeCount += 1
  }

  func take() -> TCPStream? { isEmpty ? nil : pending.removeFirst() }

  func close() {
    while let stream = take() { stream.close(abruptly: true) }
  }
}
