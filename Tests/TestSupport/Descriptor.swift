#if os(Linux)
  import Foundation

  /// A descriptor, with calls that give their outcome as text: a result, or the name of an error.
  package struct Descriptor: Sendable {
    package let number: Int32

    package init(_ number: Int32) {
      self.number = number
    }

    package static func tcp(_ family: Int32 = AF_INET) -> Self {
      Self(socket(family, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0))
    }

    package static func listener(port: UInt16 = 0, backlog: Int32 = 8) -> Self {
      let listener = tcp()
      _ = listener.bind(port: port)
      listen(listener.number, backlog)
      return listener
    }

    package static func connected(to port: UInt16) -> Self {
      let client = tcp()
      _ = client.connect(port: port)
      return client
    }

    package static func connection() -> (client: Self, server: Self) {
      let listener = listener()
      defer { listener.close() }
      return (connected(to: listener.port), listener.accept())
    }

    package static func pipe() -> (reader: Self, writer: Self) {
      var ends: [Int32] = [0, 0]
      Glibc.pipe(&ends)
      // Other tests start child processes, which would keep an end open.
      for end in ends { _ = fcntl(end, F_SETFD, FD_CLOEXEC) }
      return (Self(ends[0]), Self(ends[1]))
    }

    package static func unixPair() -> (Self, Self) {
      var ends: [Int32] = [0, 0]
      socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends)
      return (Self(ends[0]), Self(ends[1]))
    }

    package static func outcome(_ result: some BinaryInteger) -> String {
      result < 0 ? name(of: errno) : "\(result)"
    }

    package var port: UInt16 { port(by: getsockname) }
    package var peerPort: UInt16 { port(by: getpeername) }
    package var pendingError: String { Self.name(of: option(SO_ERROR)) }

    package func option(_ name: Int32, level: Int32 = SOL_SOCKET) -> Int32 {
      var (value, size) = (Int32(0), socklen_t(4))
      getsockopt(number, level, name, &value, &size)
      return value
    }

    package func set(_ name: Int32, level: Int32 = SOL_SOCKET, to value: some BitwiseCopyable) {
      _ = withUnsafeBytes(of: value) {
        setsockopt(number, level, name, $0.baseAddress, socklen_t($0.count))
      }
    }

    @discardableResult
    package func nonblocking() -> Self {
      _ = fcntl(number, F_SETFL, O_NONBLOCK)
      return self
    }

    package func bind(port: UInt16, host: String = "127.0.0.1") -> String {
      Self.withAddress(host, port) { Glibc.bind(number, $0, $1) }
    }

    package func connect(port: UInt16, host: String = "127.0.0.1") -> String {
      Self.withAddress(host, port) { Glibc.connect(number, $0, $1) }
    }

    package func accept() -> Self { Self(Glibc.accept(number, nil, nil)) }

    @discardableResult
    package func send(_ text: String) -> String {
      Self.outcome(Glibc.send(number, text, text.utf8.count, Int32(MSG_NOSIGNAL)))
    }

    @discardableResult
    package func write(_ text: String) -> String {
      Self.outcome(Glibc.write(number, text, text.utf8.count))
    }

    /// With no flags it is a `read`. The end of the stream is `EOF`.
    package func read(_ count: Int = 1_024, flags: Int = 0) -> String {
      var bytes = [UInt8](repeating: 0, count: count)
      let length =
        flags == 0 ? Glibc.read(number, &bytes, count) : recv(number, &bytes, count, Int32(flags))
      return length < 0
        ? Self.name(of: errno)
        : length == 0 ? "EOF" : String(decoding: bytes[..<length], as: UTF8.self)
    }

    package func read(exactly count: Int) -> String { read(count, flags: MSG_WAITALL) }

    /// Calls `consume` with each part that arrives, until the end of the stream.
    package func drain(_ consume: (ArraySlice<UInt8>) -> Void) {
      var bytes = [UInt8](repeating: 0, count: 65_536)
      while case let count = Glibc.read(number, &bytes, bytes.count), count > 0 {
        consume(bytes[..<count])
      }
    }

    /// Waits for any of `events`, and then names all that the descriptor is ready for.
    @discardableResult
    package func wait(for events: Int32, milliseconds: Int32 = -1) -> String {
      var entry = pollfd(fd: number, events: Int16(events), revents: 0)
      poll(&entry, 1, milliseconds)
      entry.events = Int16(POLLIN | POLLOUT | 0x2000)
      poll(&entry, 1, 0)
      let names = [
        (POLLIN, "in"), (POLLOUT, "out"), (0x2000, "end"), (POLLERR, "error"), (POLLHUP, "hup"),
      ]
      return "[" + names.filter { Int32(entry.revents) & $0.0 != 0 }.map(\.1).joined(separator: ",")
        + "]"
    }

    @discardableResult
    package func shutdown(_ how: Int) -> String { Self.outcome(Glibc.shutdown(number, Int32(how))) }

    package func close() { Glibc.close(number) }

    package static func name(of code: Int32) -> String {
      POSIXErrorCode(rawValue: code).map { "\($0)" } ?? "\(code)"
    }

    private func port(
      by call: (Int32, UnsafeMutablePointer<sockaddr>, UnsafeMutablePointer<socklen_t>) -> Int32
    ) -> UInt16 {
      var (address, size) = (sockaddr_in6(), socklen_t(MemoryLayout<sockaddr_in6>.size))
      _ = withUnsafeMutablePointer(to: &address) {
        $0.withMemoryRebound(to: sockaddr.self, capacity: 1) { call(number, $0, &size) }
      }
      return UInt16(bigEndian: address.sin6_port)
    }

    private static func withAddress(
      _ host: String, _ port: UInt16, _ call: (UnsafePointer<sockaddr>, socklen_t) -> Int32
    ) -> String {
      var (hints, found) = (addrinfo(), UnsafeMutablePointer<addrinfo>?.none)
      hints.ai_flags = AI_NUMERICHOST
      guard getaddrinfo(host, "\(port)", &hints, &found) == 0, let found else {
        return "no address"
      }
      defer { freeaddrinfo(found) }
      return outcome(call(found.pointee.ai_addr, found.pointee.ai_addrlen))
    }
  }
#endif
