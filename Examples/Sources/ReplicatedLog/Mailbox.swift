import Foundation

/// A UDP socket.
final class Mailbox: Sendable {
  /// The bytes of a `sockaddr_in`.
  typealias Address = Data

  static let nodePort: UInt16 = 7_000

  let descriptor: Int32 = socket(AF_INET, Int32(SOCK_DGRAM.rawValue), 0)

  deinit {
    close(descriptor)
  }

  static func address(of host: String) throws -> Address {
    var (hints, found) = (addrinfo(), UnsafeMutablePointer<addrinfo>?.none)
    hints.ai_family = AF_INET
    guard getaddrinfo(host, "\(nodePort)", &hints, &found) == 0, let first = found?.pointee else {
      throw POSIXError(.EHOSTUNREACH)
    }
    defer { freeaddrinfo(found) }
    return Data(bytes: first.ai_addr, count: Int(first.ai_addrlen))
  }

  func listen(at address: Address) throws {
    let result = address.withUnsafeBytes {
      bind(descriptor, $0.bindMemory(to: sockaddr.self).baseAddress, socklen_t($0.count))
    }
    guard result == 0 else { throw POSIXError(.EADDRINUSE) }
  }

  /// It may never arrive.
  func send(_ message: Message, to address: Address) {
    let text = message.text
    address.withUnsafeBytes {
      _ = sendto(
        descriptor, text, text.utf8.count, 0, $0.bindMemory(to: sockaddr.self).baseAddress,
        socklen_t($0.count))
    }
  }

  /// Returns `nil` if nothing comes in time.
  func receive(within milliseconds: Int32) -> (message: Message, sender: Address)? {
    var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    guard milliseconds == 0 || poll(&entry, 1, milliseconds) > 0 else { return nil }
    var (bytes, sender) = ([UInt8](repeating: 0, count: 2_048), sockaddr())
    var size = socklen_t(MemoryLayout<sockaddr>.size)
    let count = recvfrom(descriptor, &bytes, 2_048, Int32(MSG_DONTWAIT), &sender, &size)
    guard count > 0, let message = Message(String(decoding: bytes[..<count], as: UTF8.self)) else {
      return nil
    }
    return (message, Data(bytes: &sender, count: Int(size)))
  }
}
