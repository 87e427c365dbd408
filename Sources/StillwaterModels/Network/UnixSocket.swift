import CInterpose
import Glibc
import StillwaterRuntime

/// A Unix socket, which stays the kernel's as a pipe does.
final class UnixSocket: Socket {
  var file: SocketFile?
  private var address: UnixAddress?
  /// The run's own sockets that have connected, and have yet to be accepted.
  private var callers: [UnixSocket] = []

  func isBound(to target: UnixAddress) -> Bool {
    guard let path = target.path else { return address == target && !descriptors.isEmpty }
    return file?.identity.map { $0 == FileIdentity(at: path) } ?? false
  }

  override func read(_ message: Message) throws(Errno) -> Int {
    try transfer(message) { recvmsg(descriptor, $0, message.flags | Int32(MSG_DONTWAIT)) }
  }

  override func write(_ message: Message) throws(Errno) -> Int {
    if let name = message.address { _ = try ownSocket(at: name, orElse: Escape.datagram) }
    return try transfer(message) {
      sendmsg(descriptor, $0, message.flags | Int32(MSG_DONTWAIT | MSG_NOSIGNAL))
    }
  }

  override func bind(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    try showFiles(for: UnixAddress(address))
    try call(Glibc.bind, with: address)
    self.address = UnixAddress(address)
    file = self.address?.path.map(SocketFile.init)
    if self.address?.path != nil { run.noteRealEffect() }
    run.model(Network.self).add(self)
    return 0
  }

  override func accept(_ peer: StillwaterAddressBuffer, flags: Int32) throws(Errno) -> Int? {
    var call = BlockingCall(file: self, isWrite: false)
    let what = { "a connection to a Unix socket" }
    let accepted = try call.repeating(waitingFor: what) { () throws(Errno) in
      if readiness(for: .input).isEmpty { throw .wouldBlock }
      return try Errno.check(stillwater_accept(descriptor, peer, flags))
    }
    guard !callers.isEmpty else { return run.model(Network.self).admitRealCaller(accepted) }
    let (socket, caller) = (UnixSocket(named: name, in: run), callers.removeFirst())
    (socket.peer, socket.hasPeer, caller.peer, caller.hasPeer) = (caller, true, socket, true)
    return Int(run.model(DescriptorModel.self).add(socket, at: Int32(accepted)))
  }

  override func connect(to address: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    let listener = try ownSocket(at: address, orElse: Escape.host)
    var blocking = BlockingCall(file: self, isWrite: true)
    while true {
      do {
        try withoutBlocking { () throws(Errno) in try call(Glibc.connect, with: address) }
        listener.callers.append(self)
        return 0
      } catch {
        let count = listener.callers.count
        let hasRoom = { listener.callers.count < count || listener.descriptors.isEmpty }
        guard error == .wouldBlock, isBlocking,
          blocking.wait(for: { "room in a Unix socket's backlog" }, isReady: hasRoom)
        else { throw error }
      }
    }
  }

  override func shutdown(_ how: Int32) throws(Errno) -> Int? {
    try Errno.check(Glibc.shutdown(descriptor, how))
  }

  /// The run's socket at an address. Where nothing is there for real, the call fails as it would.
  private func ownSocket(at raw: UnsafeRawBufferPointer, orElse escape: (String) -> Escape)
    throws(Errno) -> UnixSocket
  {
    let (target, network) = (UnixAddress(raw), run.model(Network.self))
    try showFiles(for: target)
    if let socket = network.socket(at: target) { return socket }
    // Only a connection could tell whether another program has an abstract name.
    guard let path = target.path, FileIdentity(at: path) != nil else {
      let error = Errno(target.path == nil ? ECONNREFUSED : errno)
      network.noteRefusal(at: target)
      throw error
    }
    run.refuse(escape("\(target)"))
    throw Errno(EPERM)
  }

  /// The kernel looks a socket's path up on the real disk.
  private func showFiles(for address: UnixAddress) throws(Errno) {
    if address.path != nil {
      try run.model(DiskModel.self).expose(for: "A Unix socket with a path")
    }
  }

  private func call(
    _ function: (Int32, UnsafePointer<sockaddr>?, socklen_t) -> Int32,
    with address: UnsafeRawBufferPointer
  ) throws(Errno) {
    let start = address.baseAddress?.assumingMemoryBound(to: sockaddr.self)
    try Errno.check(function(descriptor, start, socklen_t(address.count)))
  }

  /// Control data goes with the first bytes only.
  private func transfer(_ message: Message, _ call: (UnsafeMutablePointer<msghdr>) -> Int)
    throws(Errno) -> Int
  {
    guard message.progress > 0 else { return try Errno.check(call(message.header)) }
    var (parts, header) = (message.parts, msghdr())
    let count = parts.withUnsafeMutableBufferPointer { parts in
      (header.msg_iov, header.msg_iovlen) = (parts.baseAddress, parts.count)
      return call(&header)
    }
    return try Errno.check(count)
  }
}
