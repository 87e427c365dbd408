import StillwaterHTTP
import TestSupport

/// A session delegate that writes down what it is told.
final class Delegate: NSObject, URLSessionDataDelegate, URLSessionDownloadDelegate {
  typealias Decision = (URLSession.AuthChallengeDisposition, URLCredential?)

  let events = Log<String>()
  let chunks = Log<Data>()
  private let redirect: @Sendable (URLRequest) -> URLRequest?
  private let challenge: @Sendable (URLAuthenticationChallenge) -> Decision
  private let onResponse: @Sendable (URLSessionTask) -> Void
  private let onChunk: @Sendable (URLSessionTask) -> Void
  private let ends = AsyncStream<String>.makeStream()

  init(
    redirect: @escaping @Sendable (URLRequest) -> URLRequest? = { $0 },
    challenge: @escaping @Sendable (URLAuthenticationChallenge) -> Decision = { _ in
      (.performDefaultHandling, nil)
    },
    onResponse: @escaping @Sendable (URLSessionTask) -> Void = { _ in },
    onChunk: @escaping @Sendable (URLSessionTask) -> Void = { _ in }
  ) {
    self.redirect = redirect
    self.challenge = challenge
    self.onResponse = onResponse
    self.onChunk = onChunk
  }

  static func loggingIn(_ password: String) -> Delegate {
    Delegate(challenge: { _ in
      (.useCredential, URLCredential(user: "ann", password: password, persistence: .none))
    })
  }

  func session(_ configuration: URLSessionConfiguration) -> URLSession {
    URLSession(configuration: configuration, delegate: self, delegateQueue: nil)
  }

  /// Resumes `task`, and returns its outcome with all the data that this delegate has got.
  func complete(_ task: URLSessionTask) async -> String {
    task.resume()
    return await ends.stream.first { _ in true } ?? "no end"
  }

  func urlSession(
    _ session: URLSession, dataTask: URLSessionDataTask, didReceive response: URLResponse,
    completionHandler: @escaping @Sendable (URLSession.ResponseDisposition) -> Void
  ) {
    events.add("response \(response.status)")
    onResponse(dataTask)
    completionHandler(.allow)
  }

  func urlSession(_ session: URLSession, dataTask: URLSessionDataTask, didReceive data: Data) {
    chunks.add(data)
    onChunk(dataTask)
  }

  func urlSession(
    _ session: URLSession, task: URLSessionTask, didCompleteWithError error: (any Error)?
  ) {
    ends.continuation.yield(outcome(Data(chunks.entries.joined()), task.response, error))
  }

  func urlSession(
    _ session: URLSession, task: URLSessionTask,
    willPerformHTTPRedirection response: HTTPURLResponse, newRequest request: URLRequest,
    completionHandler: @escaping @Sendable (URLRequest?) -> Void
  ) {
    events.add("redirect \(response.statusCode) to \(request.url?.path ?? "")")
    completionHandler(redirect(request))
  }

  func urlSession(
    _ session: URLSession, task: URLSessionTask, didReceive challenge: URLAuthenticationChallenge,
    completionHandler:
      @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) ->
      Void
  ) {
    let realm = challenge.protectionSpace.realm ?? ""
    events.add("challenge \(realm) after \(challenge.previousFailureCount)")
    let (disposition, credential) = self.challenge(challenge)
    completionHandler(disposition, credential)
  }

  func urlSession(
    _ session: URLSession, task: URLSessionTask,
    needNewBodyStream completionHandler: @escaping @Sendable (InputStream?) -> Void
  ) {
    completionHandler(InputStream(data: Data("streamed".utf8)))
  }

  func urlSession(
    _ session: URLSession, task: URLSessionTask, didSendBodyData bytesSent: Int64,
    totalBytesSent: Int64, totalBytesExpectedToSend: Int64
  ) {
    events.add("sent \(totalBytesSent) of \(totalBytesExpectedToSend)")
  }

  func urlSession(
    _ session: URLSession, downloadTask: URLSessionDownloadTask, didWriteData bytesWritten: Int64,
    totalBytesWritten: Int64, totalBytesExpectedToWrite: Int64
  ) {
    events.add("wrote \(totalBytesWritten) of \(totalBytesExpectedToWrite)")
  }

  func urlSession(
    _ session: URLSession, downloadTask: URLSessionDownloadTask, didFinishDownloadingTo file: URL
  ) {
    chunks.add(takeDownload(file) ?? Data("no file".utf8))
  }
}

/// Reads a downloaded file and removes it.
func takeDownload(_ file: URL?) -> Data? {
  guard let file else { return nil }
  defer { try? FileManager.default.removeItem(at: file) }
  return try? Data(contentsOf: file)
}
