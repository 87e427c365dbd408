import Foundation

/// What a session calls for each task. It finds the task's stubs and starts an `Exchange`.
@available(Stillwater 1, *)
class StubProtocol: URLProtocol {
  private var exchange: Exchange?
  /// What the task fails with, if no exchange could be made for it.
  private var refusal: URLError?

  /// Takes every URL that could lead to a network, so that none gets there.
  override class func canInit(with request: URLRequest) -> Bool {
    guard !["data", "file"].contains(request.url?.scheme?.lowercased()) else { return false }
    AnnouncedRequests.add(request)
    return true
  }

  override class func canonicalRequest(for request: URLRequest) -> URLRequest {
    request
  }

  /// The claim that the task falls under, if its session was not made for the stubs.
  func takeClaim() -> SessionClaim? { nil }

  #if canImport(FoundationNetworking)
    /// Set as soon as the protocol is made, which unlike `startLoading` is on the caller's thread.
    override var task: URLSessionTask? {
      didSet { connect() }
    }

    /// A session that has a client fails a cancelled task itself, and traps if it has ended.
    override var client: (any URLProtocolClient)? {
      get { nil }
      set { super.client = newValue }
    }

    override func startLoading() {
      guard let exchange else { return refuse() }
      exchange.taskDidChange()
    }

    override func stopLoading() {
      guard let exchange else { return refuse() }
      exchange.taskDidChange()
    }
  #else
    override func startLoading() {
      if exchange == nil { connect() }
      guard let exchange else { return refuse() }
      exchange.port.queue.async { exchange.taskDidChange() }
    }

    override func stopLoading() {
      guard let exchange else { return }
      exchange.port.queue.async { exchange.taskDidChange() }
    }
  #endif

  private func connect() {
    defer { AnnouncedRequests.remove(request, in: self.exchange?.timeline ?? Timeline.current) }
    let claim: SessionClaim? = takeClaim()
    guard let client: any URLProtocolClient = super.client,
      let port: TaskPort = TaskPort(self, client: client, sharedQueue: claim?.delegateQueue)
    else { return report(Self.unknownFoundation) }
    let configuration: URLSessionConfiguration =
      claim?.configuration(for: port.session) ?? port.session.configuration
    guard let server: StubServer = claim?.server ?? StubServer.behind(configuration) else {
      return report(Self.lostStubs)
    }
    let exchange: Exchange = Exchange(
      server: server, port: port, configuration: configuration,
      timeline: sender(to: server))
    self.exchange = exchange
    exchange.begin()
    guard Timeline.controlsDispatch else { return }
    exchange.timeline?.whenDropping { [weak self] in self?.drop() }
  }

  /// Lets go of a task that will never end. It would keep its session, and that two descriptors.
  private func drop() {
    guard let exchange, !exchange.isFinished else { return }
    self.exchange = nil
    exchange.port.queue.async { exchange.drop() }
  }

  /// The calling timeline. Where the session's threads are real, it may be one that they work for.
  private func sender(to server: StubServer) -> Timeline? {
    Timeline.controlsDispatch || Timeline.enclosing != nil ? .current : server.activeTimeline
  }

  private func report(_ message: String) {
    refusal = URLError(.resourceUnavailable, message, request.url)
    guard let timeline: Timeline = Timeline.enclosing ?? AnnouncedRequests.timeline(of: request)
    else {
      let here: SourceLine = SourceLine(fileID: #fileID, filePath: #filePath, line: #line)
      return reportFailure(.misuse, message, at: here)
    }
    reportFailure(.misuse, message, at: timeline.settings.location, blaming: .run(timeline))
    AnnouncedRequests.remove(request, in: timeline)
  }

  private func refuse() {
    guard let error: URLError = refusal else { return }
    refusal = nil
    super.client?.urlProtocol(self, didFailWithError: error)
  }

  private static let lostStubs: String = """
    This session has the protocol class of an HTTPStubs, but not its stubs. Make the session from \
    `configuration` as a whole, and leave its `connectionProxyDictionary` as it is.
    """

  private static let unknownFoundation: String = """
    HTTPStubs cannot drive this version of URLSession. Use Swift 6.3, or a newer Stillwater.
    """
}
