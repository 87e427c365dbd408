#if os(Linux)
  import Glibc

  /// Decides whether a `connect` leaves the run, and makes it for real if it does.
  struct OutsideConnection {
    private let socket: TCPSocket
    private let target: SocketAddress
    private let family: Int32

    init(from socket: TCPSocket, to target: SocketAddress, family: Int32) {
      (self.socket, self.target, self.family) = (socket, target, family)
    }

    /// Returns false if the run's own network is to answer, if only with a refusal. Otherwise the socket
    /// is the system's from now on, and this throws what the real call has.
    func isMade() throws(Errno) -> Bool {
      let run: Run = socket.run
      let isLocal: Bool = target.isLocal
      if isLocal && (socket.isInEventLoop || run.model(Network.self).hasEverBound(target.port)) {
        return false
      }
      guard !socket.isInEventLoop else {
        run.stop(with: .escaped(.host("\(target)"), place: .here))
        throw Errno(ENETUNREACH)
      }
      let descriptor: Int32 = socket.descriptor
      _ = socket.address?.withRaw(for: family) { bind(descriptor, $0, $1) }
      let error: Errno? = target.withRaw(for: family) {
        connect(descriptor, $0, $1) == 0 ? nil : Errno(errno)
      }
      // The run's own server may be about to listen there, and a client must be able to try again.
      if isLocal && isRefusal(error) {
        var nowhere: sockaddr = sockaddr()
        connect(descriptor, &nowhere, socklen_t(MemoryLayout<sockaddr>.size))
        return false
      }
      run.model(DescriptorModel.self).disown(socket)
      if let error { throw error }
      return true
    }

    /// On this machine the refusal has come before the call returns.
    private func isRefusal(_ error: Errno?) -> Bool {
      error?.code == ECONNREFUSED
        || (error?.code == EINPROGRESS
          && SocketOptions.read(SO_ERROR, of: socket.descriptor) == ECONNREFUSED)
    }
  }
#endif
