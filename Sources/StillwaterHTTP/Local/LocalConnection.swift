import Foundation

/// A TCP connection whose calls suspend. It is closed when it is released.
@available(Stillwater 1, *)
final class LocalConnection: Sendable {
  private let descriptor: Int32
  private let queue: DispatchQueue = DispatchQueue(label: "org.stillwater.http-connection")

  /// `host` is numeric.
  init(to host: String, port: UInt16) async throws {
    var (hints, found): (addrinfo, UnsafeMutablePointer<addrinfo>?) = (addrinfo(), nil)
    (hints.ai_flags, hints.ai_protocol) = (AI_NUMERICHOST, Int32(IPPROTO_TCP))
    guard getaddrinfo(host, "\(port)", &hints, &found) == 0, let found else {
      throw URLError(.cannotFindHost)
    }
    descriptor = socket(found.pointee.ai_family, found.pointee.ai_socktype, 0)
    _ = fcntl(descriptor, F_SETFL, O_NONBLOCK)
    let isUnderWay: Bool =
      connect(descriptor, found.pointee.ai_addr, found.pointee.ai_addrlen) == 0
      || errno == EINPROGRESS
    freeaddrinfo(found)
    if isUnderWay { try await wait(toWrite: true) }
    var (error, size): (Int32, socklen_t) = (0, socklen_t(MemoryLayout<Int32>.size))
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &error, &size)
    guard isUnderWay, error == 0 else { throw URLError(.cannotConnectToHost) }
  }

  deinit {
    close(descriptor)
  }

  /// A server may answer and close before it has read all. Then the reply says what went wrong.
  func send(_ bytes: Data) async throws {
    var rest: Data = bytes
    while !rest.isEmpty {
      let count: Int = rest.withUnsafeBytes {
        sendto(descriptor, $0.baseAddress, $0.count, Int32(MSG_NOSIGNAL), nil, 0)
      }
      if count >= 0 {
        rest = rest.dropFirst(count)
      } else if errno == EAGAIN {
        try await wait(toWrite: true)
      } else {
        return
      }
    }
  }

  /// Returns no bytes at the end of the stream.
  func receive() async throws -> Data {
    var buffer: Data = Data(count: 65_536)
    while true {
      let count: Int = buffer.withUnsafeMutableBytes { read(descriptor, $0.baseAddress, $0.count) }
      if count >= 0 { return buffer.prefix(count) }
      guard errno == EAGAIN else { throw URLError(.networkConnectionLost) }
      try await wait(toWrite: false)
    }
  }

  private func wait(toWrite: Bool) async throws {
    nonisolated(unsafe) let source: any DispatchSourceProtocol =
      toWrite
      ? DispatchSource.makeWriteSource(fileDescriptor: descriptor, queue: queue)
      : DispatchSource.makeReadSource(fileDescriptor: descriptor, queue: queue)
    await withTaskCancellationHandler {
      await withUnsafeContinuation { (continuation: UnsafeContinuation<Void, Never>) in
        source.setEventHandler { source.cancel() }
        source.setCancelHandler { continuation.resume() }
        source.activate()
      }
    } onCancel: {
      source.cancel()
    }
    try Task.checkCancellation()
  }
}
