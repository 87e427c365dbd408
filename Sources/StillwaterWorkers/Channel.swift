import Foundation
import StillwaterRuntime
import Synchronization

/// One end of the connection between the test program and a worker. A message is its length, and then JSON.
final class Channel<Outgoing: Encodable, Incoming: Decodable>: Sendable {
  private let socket: Int32
  /// Keeps the messages of two threads apart.
  private let sending: Mutex<Void> = Mutex(())

  init(socket: Int32) {
    self.socket = socket
  }

  deinit {
    close(socket)
  }

  /// Safe on any thread, and in a run. If the other process has gone, its reader finds that out.
  func send(_ message: Outgoing) {
    withoutCapture {
      guard let json = try? JSONEncoder().encode(message) else { return }
      var bytes = withUnsafeBytes(of: json.count, Array.init) + json
      sending.withLock { _ in
        _ = transfer(&bytes) { Glibc.send(socket, $0, $1, Int32(MSG_NOSIGNAL)) }
      }
    }
  }

  /// Blocks until a message has come. Returns `nil` once the other process has gone.
  func receive() -> Incoming? {
    let count = read(MemoryLayout<Int>.size)?.withUnsafeBytes { $0.loadUnaligned(as: Int.self) }
    return count.flatMap(read).flatMap { try? JSONDecoder().decode(Incoming.self, from: Data($0)) }
  }

  private func read(_ count: Int) -> [UInt8]? {
    var bytes = [UInt8](repeating: 0, count: count)
    return transfer(&bytes) { recv(socket, $0, $1, 0) } ? bytes : nil
  }

  private func transfer(_ bytes: inout [UInt8], by call: (UnsafeMutableRawPointer?, Int) -> Int)
    -> Bool
  {
    var done = 0
    while done < bytes.count {
      let count = bytes.withUnsafeMutableBytes {
        call($0.baseAddress?.advanced(by: done), $0.count - done)
      }
      guard count > 0 || (count < 0 && errno == EINTR) else { return false }
      done += max(0, count)
    }
    return true
  }
}
