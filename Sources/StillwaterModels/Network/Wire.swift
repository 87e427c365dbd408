import StillwaterKernel
import StillwaterRuntime

/// One direction of a connection. It delivers in order, after the latency, and not in a partition.
final class Wire {
  enum Segment {
    /// The three steps of the handshake.
    case call, answer, confirmation
    case bytes([UInt8])
    case end
    case reset
  }

  weak var destination: TCPStream?
  let route: Route
  private let run: RunHandle
  /// The port that the connection was made to, by which a test partitions it.
  private let port: UInt16
  private var segments: Deque<(segment: Segment, due: Int64)> = Deque()
  /// Whether a timer or a step is going to deliver the first segment.
  private var isWaiting: Bool = false

  init(_ route: Route, port: UInt16, in run: RunHandle) {
    (self.route, self.port, self.run) = (route, port, run)
  }

  var isEmpty: Bool { segments.isEmpty }

  /// Whether nothing gets through.
  var isCut: Bool {
    let conditions = run.model(NetworkConditions.self)
    return conditions.partitions.contains(port)
      || conditions.isCut(from: route.source, to: route.target)
  }

  func send(_ segment: Segment) {
    let delay = run.model(NetworkConditions.self).chooseDelay(from: route.source, to: route.target)
    segments.append((segment, VirtualClock.instant(delay, after: run.now)))
    pump()
  }

  func clear() {
    segments = Deque()
  }

  /// Delivers what it can now. A search may have a segment come late, behind other ready work.
  func pump(isOverdue: Bool = false) {
    var isOverdue = isOverdue
    while !isWaiting, let (segment, due) = segments.first, !isCut {
      if due > run.now {
        isWaiting = true
        run.model(Network.self).schedule(at: due) { [self] in resume(isOverdue: false) }
        return
      }
      if !isOverdue, let what = describe(segment), comesLate(what) { return }
      isOverdue = false
      segments.remove(at: 0)
      destination?.receive(segment)
    }
  }

  private func comesLate(_ what: String) -> Bool {
    // Loopback has delivered by the time that a send returns, and a test for real sockets may count on that.
    guard !run.isOfUnmodifiedTest, run.choose(count: 2) == 1 else { return false }
    let text = run.isTracing ? "\(what) to \(destination?.local.description ?? "")" : ""
    run.note("delays \(text)", isForced: true, by: "the network")
    isWaiting = true
    let delivery = ClosureWork(name: "the network") { [self] in
      withoutCapture {
        run.note("delivers \(text)", by: "the network")
        resume(isOverdue: true)
        run.model(DescriptorModel.self).waits.review()
        run.announce(.effect)
      }
    }
    delivery.isPlumbing = true
    run.post(run.acting(for: nil) { run.spawn(delivery) })
    return true
  }

  /// `nil` for the replies of a handshake, whose delay no program could tell from the call's.
  private func describe(_ segment: Segment) -> String? {
    switch segment {
    case .call: "a connection"
    case .answer, .confirmation: nil
    case .bytes(let bytes): run.isTracing ? counted(bytes.count, "byte") : ""
    case .end: "the end of the stream"
    case .reset: "a reset"
    }
  }

  private func resume(isOverdue: Bool) {
    isWaiting = false
    pump(isOverdue: isOverdue)
  }
}
