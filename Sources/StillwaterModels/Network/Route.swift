import StillwaterRuntime

/// The way from one machine to another. `nil` is the test's own.
struct Route {
  let source: Host?
  let target: Host?

  /// The way from a socket on `source` to an address. One that is no other machine's leads back to `source`.
  init(from source: Host?, to address: SocketAddress, in run: RunHandle) {
    self.source = source
    guard let hosts = run.hosts, address.isVersion4, address.isLoopback else {
      target = source
      return
    }
    let text = address.hostText
    target = text == Host.addressOfTest ? nil : hosts.all.first { $0.address == text } ?? source
  }

  private init(source: Host?, target: Host?) {
    (self.source, self.target) = (source, target)
  }

  var reversed: Route { Route(source: target, target: source) }
  var isLocal: Bool { source === target }

  /// The address that the receiver sees, for a sender that is bound to `own`, if to anything.
  func senderAddress(boundTo own: SocketAddress?, sendingTo address: SocketAddress) -> SocketAddress
  {
    guard isLocal && address.hostText != source?.address else {
      return SocketAddress(version4: source?.address ?? Host.addressOfTest)
    }
    if let own, !own.isWildcard { return own }
    return address.isLoopback ? address.loopback : address
  }
}
