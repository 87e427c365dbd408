/// What a test has asked of the network between its run's sockets.
@available(Stillwater 1, *)
package final class NetworkConditions: Model {
  /// How long data takes to get from one end to the other, in nanoseconds.
  package var latency: Int64 = 0
  /// Set once there are connections to act on.
  package var traffic: (any NetworkTraffic)?
  package private(set) var partitions: Set<UInt16> = []
  private let run: RunHandle

  package init(run: RunHandle) {
    self.run = run
  }

  /// Whether a socket of the run has been bound to `port`.
  package func owns(port: UInt16) -> Bool { traffic?.owns(port: port) == true }

  package func partition(port: UInt16) {
    partitions.insert(port)
    withoutCapture { run.announce(.effect) }
  }

  package func heal(port: UInt16) {
    partitions.remove(port)
    withoutCapture { traffic?.resume(port: port) }
  }

  package func reset(port: UInt16) {
    withoutCapture { traffic?.reset(port: port) }
  }
}

/// The connections of a run, by their listener's port.
package protocol NetworkTraffic {
  func owns(port: UInt16) -> Bool
  func resume(port: UInt16)
  func reset(port: UInt16)
}
