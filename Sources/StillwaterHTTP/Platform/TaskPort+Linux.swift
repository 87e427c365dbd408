#if canImport(FoundationNetworking)
  import Foundation
  import Synchronization

  /// An exchange's hold on a task of FoundationNetworking. It tells the app what the built-in
  /// protocol would. Apart from the questions to delegates, use it on `queue`.
  @available(Stillwater 1, *)
  final class TaskPort: @unchecked Sendable {
    let task: URLSessionTask
    let session: URLSession
    let originalRequest: URLRequest
    let queue: DispatchQueue
    let delegateQueue: OperationQueue
    /// What handlers and delegates are called through: `delegateQueue`, or a way to it.
    lazy var callbackQueue: OperationQueue = delegateQueue
    private let internals: SessionInternals
    private let lock: DispatchQueue
    private let client: any URLProtocolClient
    /// Let go of at the end, since it holds the exchange that holds this.
    private var loader: URLProtocol?
    private var response: StubbedHTTPResponse?

    /// The delegate that is told of the bytes as they go and come.
    private(set) lazy var progressDelegate: (any URLSessionTaskDelegate)? =
      internals.progressDelegate(of: task, in: session) as? any URLSessionTaskDelegate

    /// `sharedQueue` stands in for the delegate queue of `URLSession.shared`.
    init?(_ loader: URLProtocol, client: any URLProtocolClient, sharedQueue: OperationQueue?) {
      guard let internals: SessionInternals = .shared, let task: URLSessionTask = loader.task,
        let session: URLSession = internals.session.value(in: task) as? URLSession,
        let queue: DispatchQueue = internals.taskQueue.value(in: task) as? DispatchQueue,
        let lock: DispatchQueue = internals.taskLock.value(in: task) as? DispatchQueue
      else { return nil }
      self.internals = internals
      self.task = task
      self.session = session
      self.queue = queue
      self.lock = lock
      self.client = client
      self.loader = loader
      delegateQueue =
        sharedQueue.flatMap { session === URLSession.shared ? $0 : nil } ?? session.delegateQueue
      originalRequest = loader.request
    }

    /// `registerClass` would put it behind the built-in protocols once any session exists.
    static func addToSharedSession(_ loader: URLProtocol.Type) {
      let session: URLSession = .shared
      let queue: Any? = SessionInternals.shared?.sessionQueue.value(in: session)
      (queue as? DispatchQueue ?? .global()).sync {
        session.configuration.protocolClasses =
          [loader] + (session.configuration.protocolClasses ?? [])
      }
    }

    /// The delegate that decides on redirects, challenges and body streams.
    var taskDelegate: (any URLSessionTaskDelegate)? { task.delegate }

    var bodySource: BodySource { internals.bodySource(of: task) }

    func hasOwnTimeout(_ request: URLRequest) -> Bool {
      request.timeoutInterval != 60
        || internals.isTimeoutSet.value(inStruct: request) as? Bool == true
    }

    /// Makes an async call end by way of the delegate queue.
    ///
    /// Cancelling a Swift task holds that task's lock while it waits for `queue`. Resuming the task
    /// from `queue` would wait for that lock, and stop every session in the process.
    func keepHandlerOffQueue() {
      internals.callsHandlerInline.set(false, in: task)
    }

    /// Ends the sends and receives of a web socket task. Returns false for any other task.
    func refuseWebSocket() -> Bool {
      guard let socket: URLSessionWebSocketTask = task as? URLSessionWebSocketTask else {
        return false
      }
      socket.cancel(with: .abnormalClosure, reason: nil)
      return true
    }

    func makeResponse(url: URL, message: Reply.Message) -> HTTPURLResponse? {
      StubbedHTTPResponse(
        url: url, statusCode: message.status, httpVersion: "HTTP/1.1",
        headerFields: message.headers.dictionary)
    }

    func didSend(_ request: URLRequest, byteCount: Int) {
      let count: Int64 = Int64(byteCount)
      lock.sync {
        internals.currentRequest.set(Optional(request), in: task)
        internals.bytesToSend.set(count, in: task)
        internals.bytesSent.set(count, in: task)
      }
      guard count > 0, let delegate: any URLSessionTaskDelegate = progressDelegate else { return }
      callbackQueue.addOperation { [session, task] in
        delegate.urlSession(
          session, task: task, didSendBodyData: count, totalBytesSent: count,
          totalBytesExpectedToSend: count)
      }
    }

    func didReceive(_ response: HTTPURLResponse) {
      self.response = response as? StubbedHTTPResponse
      internals.bytesToReceive.set(response.expectedContentLength, in: task)
      callClient { (loader: URLProtocol) in
        client.urlProtocol(loader, didReceive: response, cacheStoragePolicy: .notAllowed)
      }
    }

    /// Does not use the client, which keeps only the last chunk and traps for a download.
    func didLoad(_ chunk: Data) {
      let total: Int64 = task.countOfBytesReceived + Int64(chunk.count)
      let expected: Int64 = task.countOfBytesExpectedToReceive
      lock.sync { internals.bytesReceived.set(total, in: task) }
      task.progress.totalUnitCount = expected < 0 ? -1 : task.countOfBytesSent + expected
      task.progress.completedUnitCount = task.countOfBytesSent + total
      guard let delegate: any URLSessionTaskDelegate = progressDelegate else { return }
      callbackQueue.addOperation { [session, task] in
        switch (task, delegate) {
        case (let task as URLSessionDataTask, let delegate as any URLSessionDataDelegate):
          delegate.urlSession(session, dataTask: task, didReceive: chunk)
        case (let task as URLSessionDownloadTask, let delegate as any URLSessionDownloadDelegate):
          delegate.urlSession(
            session, downloadTask: task, didWriteData: Int64(chunk.count), totalBytesWritten: total,
            totalBytesExpectedToWrite: expected)
        default:
          break
        }
      }
    }

    func finish(with body: Data, in timeline: Timeline?) {
      guard let loader else { return }
      if task is URLSessionDownloadTask {
        let file: URL = URL.temporaryDirectory.appending(path: "\(UUID().uuidString).tmp")
        guard (try? body.write(to: file)) != nil else {
          return fail(with: URLError(.cannotCreateFile, "Cannot write \(file.path)", response?.url))
        }
        // The file would otherwise stay behind. It is on the run's own disk, if that has one.
        timeline?.atEnd {
          timeline?.handle.asUserCode { try? FileManager.default.removeItem(at: file) }
        }
        internals.setResult("temporaryFileURL", to: file, in: loader)
      } else {
        internals.setResult("responseData", to: Data(body), in: loader)
      }
      response?.hidingChallenge { callClient(client.urlProtocolDidFinishLoading) }
      self.loader = nil
    }

    func fail(with error: URLError) {
      internals.error.set(error as (any Error)?, in: task)
      callClient { (loader: URLProtocol) in client.urlProtocol(loader, didFailWithError: error) }
      loader = nil
    }

    /// Has the session forget the task, with no word to the app.
    func drop() {
      guard let loader: URLProtocol = loader.take() else { return }
      internals.forget(task, of: loader, in: session)
    }

    func askForBodyStream(
      _ delegate: any URLSessionTaskDelegate, _ answer: @escaping @Sendable (InputStream?) -> Void
    ) {
      delegate.urlSession(session, task: task, needNewBodyStream: answer)
    }

    func ask(
      _ delegate: any URLSessionTaskDelegate, toFollow response: HTTPURLResponse,
      with request: URLRequest, _ answer: @escaping @Sendable (URLRequest?) -> Void
    ) {
      delegate.urlSession(
        session, task: task, willPerformHTTPRedirection: response, newRequest: request,
        completionHandler: answer)
    }

    func ask(
      _ delegate: any URLSessionTaskDelegate, toMeet challenge: URLAuthenticationChallenge,
      _ answer: @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
    ) {
      delegate.urlSession(session, task: task, didReceive: challenge, completionHandler: answer)
    }

    /// Lends the session `callbackQueue` for the call. No other task is served in the meantime.
    private func callClient(_ call: (URLProtocol) -> Void) {
      guard let loader else { return }
      let own: OperationQueue = session.delegateQueue
      guard own !== callbackQueue else { return call(loader) }
      internals.delegateQueue.set(callbackQueue, in: session)
      call(loader)
      internals.delegateQueue.set(own, in: session)
    }
  }

  /// A response that the client can be kept from treating as a challenge.
  ///
  /// Given a 401, the client hangs or retries over the real network, unless the response has no URL.
  @available(Stillwater 1, *)
  private final class StubbedHTTPResponse: HTTPURLResponse, @unchecked Sendable {
    private let threadToHideFrom: Mutex<ObjectIdentifier?> = Mutex(nil)

    override var url: URL? {
      let hidden: ObjectIdentifier? = threadToHideFrom.withLock { (id: inout ObjectIdentifier?) in
        id
      }
      return hidden != nil && hidden == ObjectIdentifier(Thread.current) ? nil : super.url
    }

    /// A delegate that is looking at the response on another thread still sees the URL.
    func hidingChallenge(during work: () -> Void) {
      guard statusCode == 401 else { return work() }
      threadToHideFrom.withLock { (id: inout ObjectIdentifier?) in
        id = ObjectIdentifier(Thread.current)
      }
      work()
      threadToHideFrom.withLock { (id: inout ObjectIdentifier?) in id = nil }
    }
  }
#endif
