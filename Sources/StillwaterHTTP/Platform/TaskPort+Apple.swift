#if !canImport(FoundationNetworking)
  import Foundation

  /// An exchange's hold on a task of Apple's Foundation, whose client does most of the work.
  ///
  /// This file has never been compiled or run.
  @available(Stillwater 1, *)
  final class TaskPort: @unchecked Sendable {
    let task: URLSessionTask
    let session: URLSession
    let originalRequest: URLRequest
    let queue: DispatchQueue = DispatchQueue(label: "org.stillwater.http-task")
    let delegateQueue: OperationQueue
    /// What our own questions to delegates go through. The session calls the rest itself.
    lazy var callbackQueue: OperationQueue = delegateQueue
    private let client: any URLProtocolClient
    /// Let go of at the end, since it holds the exchange that holds this.
    private var loader: URLProtocol?
    /// That of the thread which started the loading. The client may be called on no other.
    private let loadingLoop: CFRunLoop = CFRunLoopGetCurrent()

    init?(_ loader: URLProtocol, client: any URLProtocolClient, sharedQueue _: OperationQueue?) {
      guard let task: URLSessionTask = loader.task,
        task.responds(to: NSSelectorFromString("session")),
        let session: URLSession = task.value(forKey: "session") as? URLSession
      else { return nil }
      self.task = task
      self.session = session
      self.client = client
      self.loader = loader
      delegateQueue = session.delegateQueue
      originalRequest = loader.request
    }

    /// Nothing can claim the shared session here.
    static func addToSharedSession(_ loader: URLProtocol.Type) {}

    var taskDelegate: (any URLSessionTaskDelegate)? {
      task.delegate ?? session.delegate as? any URLSessionTaskDelegate
    }

    var progressDelegate: (any URLSessionTaskDelegate)? { taskDelegate }

    var bodySource: BodySource {
      originalRequest.httpBodyStream.map(BodySource.stream)
        ?? .data(originalRequest.httpBody ?? Data())
    }

    func hasOwnTimeout(_ request: URLRequest) -> Bool {
      request.timeoutInterval != 60
    }

    /// It always is, here.
    func keepHandlerOffQueue() {}

    func refuseWebSocket() -> Bool {
      task is URLSessionWebSocketTask
    }

    func makeResponse(url: URL, message: Reply.Message) -> HTTPURLResponse? {
      HTTPURLResponse(
        url: url, statusCode: message.status, httpVersion: "HTTP/1.1",
        headerFields: message.headers.dictionary)
    }

    /// A protocol has no way to report this here.
    func didSend(_ request: URLRequest, byteCount: Int) {}

    func didReceive(_ response: HTTPURLResponse) {
      tellClient { $0.urlProtocol($1, didReceive: response, cacheStoragePolicy: .notAllowed) }
    }

    func didLoad(_ chunk: Data) {
      tellClient { $0.urlProtocol($1, didLoad: chunk) }
    }

    func finish(with body: Data, in timeline: Timeline?) {
      tellClient { $0.urlProtocolDidFinishLoading($1) }
      loader = nil
    }

    func fail(with error: URLError) {
      // The session ends a cancelled task itself.
      if task.state == .running { tellClient { $0.urlProtocol($1, didFailWithError: error) } }
      loader = nil
    }

    func drop() {
      loader = nil
    }

    private func tellClient(_ tell: @escaping (any URLProtocolClient, URLProtocol) -> Void) {
      guard let loader else { return }
      CFRunLoopPerformBlock(loadingLoop, CFRunLoopMode.defaultMode.rawValue) { [client] in
        tell(client, loader)
      }
      CFRunLoopWakeUp(loadingLoop)
    }

    func askForBodyStream(
      _ delegate: any URLSessionTaskDelegate, _ answer: @escaping @Sendable (InputStream?) -> Void
    ) {
      delegate.urlSession?(session, task: task, needNewBodyStream: answer) ?? answer(nil)
    }

    func ask(
      _ delegate: any URLSessionTaskDelegate, toFollow response: HTTPURLResponse,
      with request: URLRequest, _ answer: @escaping @Sendable (URLRequest?) -> Void
    ) {
      delegate.urlSession?(
        session, task: task, willPerformHTTPRedirection: response, newRequest: request,
        completionHandler: answer) ?? answer(request)
    }

    func ask(
      _ delegate: any URLSessionTaskDelegate, toMeet challenge: URLAuthenticationChallenge,
      _ answer: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
    ) {
      delegate.urlSession?(session, task: task, didReceive: challenge, completionHandler: answer)
        ?? answer(.performDefaultHandling, nil)
    }
  }
#endif
