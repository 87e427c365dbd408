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

    static func addToSharedSession(_ loader: URLProtocol.Type) {
      URLProtocol.registerClass(loader)
    }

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
      guard let loader else { return }
      client.urlProtocol(loader, didReceive: response, cacheStoragePolicy: .notAllowed)
    }

    func didLoad(_ chunk: Data) {
      guard let loader else { return }
      client.urlProtocol(loader, didLoad: chunk)
    }

    func finish(with body: Data, in timeline: Timeline?) {
      guard let loader else { return }
      client.urlProtocolDidFinishLoading(loader)
      self.loader = nil
    }

    func fail(with error: URLError) {
      // The session ends a cancelled task itself.
      if let loader, task.state == .running { client.urlProtocol(loader, didFailWithError: error) }
      loader = nil
    }

    func drop() {
      loader = nil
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
