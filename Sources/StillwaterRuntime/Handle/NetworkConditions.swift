/// What a test has asked of the network between its run's sockets.
@available(Stillwater 1, *)
package final class NetworkConditions: Model {
  /// One direction between two machines, by their numbers. The test's own is zero.
  private struct Link: Hashable {
    let source: Int
    let target: Int
  }

  /// How long data takes to get from one end to the other, in nanoseconds.
  package var latency: Int64 = 0
  /// The most that a search may add to that.
  package var jitter: Int64 = 0
  /// Set once there are connections to act on.
  package var traffic: (any NetworkTraffic)?
  package private(set) var partitions: Set<UInt16> = []
  private var cutLinks: Set<Link> = []
  private let run: RunHandle

  package init(run: RunHandle) {
    self.run = run
  }

  package var hasPartitionedHosts: Bool { !cutLinks.isEmpty }

  /// Whether a socket of the run has been bound to `port`.
  package func owns(port: UInt16) -> Bool { traffic?.owns(port: port) == true }

  /// Whether nothing gets from one machine to another. `nil` is the test's own.
  package func isCut(from source: Host?, to target: Host?) -> Bool {
    target?.isOff == true
      || cutLinks.contains(Link(source: source?.number ?? 0, target: target?.number ?? 0))
  }

  /// How long one delivery takes. What stays on one host is not on the network.
  package func chooseDelay(from source: Host?, to target: Host?) -> Int64 {
    guard source == nil || source !== target else { return 0 }
    let shares = 4
    guard jitter > 0 else { return latency }
    return latency + jitter / Int64(shares) * Int64(run.choose(count: shares + 1))
  }

  package func partition(port: UInt16) {
    change { partitions.insert(port) }
  }

  package func partition(_ sources: [Host], from targets: [Host], bothWays: Bool) {
    change {
      for (source, target) in sources.flatMap({ source in targets.map { (source.number, $0.number) }
      }) {
        cutLinks.insert(Link(source: source, target: target))
        if bothWays { cutLinks.insert(Link(source: target, target: source)) }
      }
    }
  }

  package func heal(port: UInt16) {
    change { partitions.remove(port) }
  }

  package func heal() {
    change { (partitions, cutLinks) = ([], []) }
  }

  package func reset(port: UInt16) {
    withoutCapture { traffic?.reset(port: port) }
  }

  private func change(_ edit: () -> Void) {
    edit()
    withoutCapture {
      run.announce(.effect)
      traffic?.conditionsDidChange()
    }
  }
}

/// The connections of a run.
package protocol NetworkTraffic {
  func owns(port: UInt16) -> Bool
  /// A partition has begun or ended.
  func conditionsDidChange()
  /// Resets the connections of the listener at `port`.
  func reset(port: UInt16)
}
