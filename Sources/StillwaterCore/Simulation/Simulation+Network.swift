import StillwaterDispatch
import StillwaterRuntime

@available(Stillwater 1, *)
extension Simulation {
  /// The network between the sockets that a run opens. It needs interposition.
  public struct Network: Sendable {
    fileprivate let timeline: Timeline

    /// How long bytes, and each step of a handshake, take one way. It is zero at first.
    ///
    /// What has been sent already keeps its time.
    public var latency: Duration {
      get {
        guard isAvailable("latency", at: timeline.settings.location) else { return .zero }
        return .nanoseconds(timeline.network.latency)
      }
      nonmutating set {
        guard isAvailable("latency", at: timeline.settings.location) else { return }
        guard newValue >= .zero else {
          return misuse(
            "A latency is zero or more, not \(newValue).", at: timeline.settings.location)
        }
        timeline.network.latency = min(newValue.saturatedNanoseconds, Timeline.endOfTime)
      }
    }

    /// The most that a search adds to the latency of each delivery. It is zero at first, and `simulate` adds nothing.
    public var jitter: Duration {
      get {
        isAvailable("jitter", at: timeline.settings.location)
          ? .nanoseconds(timeline.network.jitter) : .zero
      }
      nonmutating set {
        guard isAvailable("jitter", at: timeline.settings.location) else { return }
        guard newValue >= .zero else {
          return misuse("Jitter is zero or more, not \(newValue).", at: timeline.settings.location)
        }
        timeline.network.jitter = min(newValue.saturatedNanoseconds, Timeline.endOfTime)
      }
    }

    /// Lets nothing pass between two sets of hosts, until `heal()`. TCP holds its bytes, and datagrams are lost.
    ///
    /// With `oneWay`, only what `hosts` send is stopped.
    public func partition(
      _ hosts: [Host], from others: [Host], oneWay: Bool = false,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard isAvailable("partition(_:from:)", at: location) else { return }
      guard !hosts.isEmpty, !others.isEmpty, !hosts.contains(where: others.contains) else {
        return misuse(
          "A partition needs at least one host on each side, and none on both.", at: location)
      }
      guard (hosts + others).allSatisfy({ $0.timeline.allows("A host", at: location) }) else {
        return
      }
      let names = [hosts, others].map { listed($0.map(\.name)) }
      timeline.note(
        oneWay
          ? "stops what goes from \(names[0]) to \(names[1])"
          : "partitions \(names[0]) from \(names[1])", at: location)
      timeline.network.partition(
        hosts.compactMap(\.machine), from: others.compactMap(\.machine), bothWays: !oneWay)
    }

    /// Ends every partition. What TCP has held is delivered, in order.
    public func heal(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard isAvailable("heal()", at: location) else { return }
      timeline.note("heals the network", at: location)
      timeline.network.heal()
    }

    /// Holds all traffic to and from the listener at `port`, until `heal(port:)`.
    public func partition(
      port: some BinaryInteger,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      perform("partition", port, at: location) { $0.partition(port: $1) }
    }

    /// Ends a partition. What was held is delivered, in order.
    public func heal(
      port: some BinaryInteger,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      perform("heal", port, at: location) { $0.heal(port: $1) }
    }

    /// Resets the open connections of the listener at `port`, at both ends. It goes on listening.
    public func reset(
      port: some BinaryInteger,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      perform("reset", port, at: location) { $0.reset(port: $1) }
    }

    private func perform(
      _ verb: String, _ port: some BinaryInteger, at location: SourceLine,
      _ change: (NetworkConditions, UInt16) -> Void
    ) {
      guard isAvailable("\(verb)(port:)", at: location) else { return }
      guard let port = UInt16(exactly: port), port != 0 else {
        return misuse(
          "\(port) is no port. Pass the one that the listener has, from 1 to 65535.", at: location)
      }
      timeline.note("\(verb)s port \(port)", at: location)
      change(timeline.network, port)
    }

    private func isAvailable(_ member: String, at location: SourceLine) -> Bool {
      guard timeline.allows("sim.network.\(member)", at: location) else { return false }
      if Timeline.controlsDispatch { return true }
      misuse(
        "Sockets are real without interposition, so sim.network has no effect. Run this test on Linux.",
        at: location)
      return false
    }

    private func misuse(_ message: String, at location: SourceLine) {
      timeline.fail(Finding(.misuse, message, at: location))
    }
  }

  /// Latency, partitions and resets for the run's sockets.
  public var network: Network { Network(timeline: timeline) }
}
