import Foundation

/// A blocking TCP socket on this machine. It is closed when it is released.
final class Socket: Sendable {
  struct Failure: Error {
    let code: Int32
  }

  private let descriptor: Int32

  private init(_ descriptor: Int32) throws {
    self.descriptor = try Self.check(descriptor)
  }

  deinit {
    close(descriptor)
  }

  static func listening(on port: UInt16) throws -> Socket {
    let socket: Socket = try opened(at: port, with: bind)
    try check(listen(socket.descriptor, 16))
    return socket
  }

  static func connected(to port: UInt16, timeout seconds: Int) throws -> Socket {
    try opened(at: port) { descriptor, address, size in
      var limit = timeval(tv_sec: seconds, tv_usec: 0)
      for option in [SO_RCVTIMEO, SO_SNDTIMEO] {
        setsockopt(descriptor, SOL_SOCKET, option, &limit, socklen_t(MemoryLayout<timeval>.size))
      }
      return connect(descriptor, address, size)
    }
  }

  func nextConnection() throws -> Socket {
    try Socket(accept(descriptor, nil, nil))
  }

  func write(_ text: String) throws {
    var rest = Array(text.utf8)
    while !rest.isEmpty {
      rest.removeFirst(try Self.check(send(descriptor, rest, rest.count, Int32(MSG_NOSIGNAL))))
    }
  }

  /// Whatever has arrived. It is empty at the end of the stream.
  func read() throws -> [UInt8] {
    var buffer = [UInt8](repeating: 0, count: 1_024)
    let count = try Self.check(recv(descriptor, &buffer, buffer.count, 0))
    return Array(buffer.prefix(count))
  }

  /// Ends the calls that other threads are blocked in.
  func shutDown() {
    shutdown(descriptor, Int32(SHUT_RDWR))
  }

  private static func opened(
    at port: UInt16, with open: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32
  ) throws -> Socket {
    var hints = addrinfo()
    hints.ai_protocol = Int32(IPPROTO_TCP)
    var found: UnsafeMutablePointer<addrinfo>?
    guard getaddrinfo("127.0.0.1", "\(port)", &hints, &found) == 0, let address = found?.pointee
    else { throw Failure(code: EADDRNOTAVAIL) }
    defer { freeaddrinfo(found) }
    let made = try Socket(socket(address.ai_family, address.ai_socktype, 0))
    try check(open(made.descriptor, address.ai_addr, address.ai_addrlen))
    return made
  }

  @discardableResult private static func check<Result: SignedInteger>(_ result: Result) throws
    -> Result
  {
    guard result >= 0 else { throw Failure(code: errno) }
    return result
  }
}
