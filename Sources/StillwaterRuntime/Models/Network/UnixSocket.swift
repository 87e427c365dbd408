#if os(Linux)
  import CInterpose
  import Glibc

  /// A Unix socket, which stays the kernel's as a pipe does.
  final class UnixSocket: Socket {
    /// What it is bound to.
    private(set) var path: [UInt8]?
    /// The run's own sockets that have connected, and have yet to be accepted.
    private var callers: [UnixSocket] = []

    private static func path(in address: UnsafeRawBufferPointer) -> [UInt8] {
      let bytes: [UInt8] = Array(address.dropFirst(MemoryLayout<sa_family_t>.size))
      return bytes.first == 0 ? bytes : Array(bytes.prefix { $0 != 0 })
    }

    override func read(_ message: Message) throws(Errno) -> Int {
      try transfer(message) { recvmsg(descriptor, $0, message.flags | Int32(MSG_DONTWAIT)) }
    }

    override func write(_ message: Message) throws(Errno) -> Int {
      try transfer(message) {
        sendmsg(descriptor, $0, message.flags | Int32(MSG_DONTWAIT | MSG_NOSIGNAL))
      }
    }

    override func bind(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? {
      try call(Glibc.bind, with: address)
      path = Self.path(in: address)
      run.model(Network.self).add(self)
      return 0
    }

    override func accept(_ peer: StillwaterAddressBuffer, flags: Int32) throws(Errno) -> Int? {
      var call: BlockingCall = BlockingCall(on: self, isWrite: false)
      let what: () -> String = { "a connection to a Unix socket" }
      let accepted: Int = try call.repeating(waitingFor: what) { () throws(Errno) in
        if readiness(for: .input).isEmpty { throw .wouldBlock }
        return try Errno.check(stillwater_accept(descriptor, peer, flags))
      }
      guard !callers.isEmpty else { return accepted }
      let (socket, caller) = (UnixSocket(named: name, in: run), callers.removeFirst())
      (socket.peer, socket.hasPeer, caller.peer, caller.hasPeer) = (caller, true, socket, true)
      return Int(run.model(DescriptorModel.self).add(socket, at: Int32(accepted)))
    }

    override func connect(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? {
      guard let listener: UnixSocket = run.model(Network.self).socket(at: Self.path(in: address))
      else {
        try call(Glibc.connect, with: address)
        run.model(DescriptorModel.self).disown(self)
        return 0
      }
      var blocking: BlockingCall = BlockingCall(on: self, isWrite: true)
      while true {
        do {
          try withoutBlocking { () throws(Errno) in try call(Glibc.connect, with: address) }
          listener.callers.append(self)
          return 0
        } catch {
          let count: Int = listener.callers.count
          let hasRoom: () -> Bool = {
            listener.callers.count < count || listener.descriptors.isEmpty
          }
          guard error == .wouldBlock, isBlocking,
            blocking.wait(for: { "room in a Unix socket's backlog" }, isReady: hasRoom)
          else { throw error }
        }
      }
    }

    override func shutdown(_ how: Int32) throws(Errno) -> Int? {
      try Errno.check(Glibc.shutdown(descriptor, how))
    }

    private func call(
      _ function: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32,
      with address: UnsafeRawBufferPointer
    ) throws(Errno) {
      let start: UnsafePointer<sockaddr>? = address.baseAddress?.assumingMemoryBound(
        to: sockaddr.self)
      try Errno.check(function(descriptor, start, socklen_t(address.count)))
    }

    /// Control data goes with the first bytes only.
    private func transfer(_ message: Message, _ call: (UnsafeMutablePointer<msghdr>) -> Int)
      throws(Errno) -> Int
    {
      guard message.progress > 0 else { return try Errno.check(call(message.header)) }
      var (parts, header) = (message.parts, msghdr())
      let count: Int = parts.withUnsafeMutableBufferPointer { parts in
        (header.msg_iov, header.msg_iovlen) = (parts.baseAddress, parts.count)
        return call(&header)
      }
      return try Errno.check(count)
    }
  }
#endif
