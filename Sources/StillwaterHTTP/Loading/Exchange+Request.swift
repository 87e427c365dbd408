import Foundation
import StillwaterRuntime

/// Where a task's body comes from.
@available(Stillwater 1, *)
enum BodySource {
  case data(Data)
  case file(URL)
  case stream(InputStream)
  /// The delegate has to be asked for a stream.
  case delegate
}

// From a task that has been resumed to the reply that a stub picks for it.
@available(Stillwater 1, *)
extension Exchange {
  func start() {
    guard !port.refuseWebSocket() else { return refuseProtocol() }
    if let header: String = cookies.header(for: request.url) {
      request.setValue(header, forHTTPHeaderField: "Cookie")
    }
    send(bodyFrom: port.bodySource)
  }

  /// Sends `request` and `body`, unless a real session would refuse to.
  func send() {
    guard let url: URL = request.url, let scheme: String = url.scheme?.lowercased() else {
      return fail(.unsupportedURL, "unsupported URL")
    }
    if scheme == "ftp" { return refuseProtocol() }
    guard scheme == "http" || scheme == "https" else {
      return fail(.unsupportedURL, "unsupported URL")
    }
    guard url.host?.isEmpty == false else { return fail(.badURL, "HTTP URL must have a host") }
    let method: String = request.httpMethod ?? "GET"
    guard method != "GET" || body.isEmpty else {
      return fail(.dataLengthExceedsMaximum, "GET method must not have a body")
    }

    let sent: StubRequest = StubRequest(method: method, url: url, headers: headers, body: body)
    let index: Int = server.record(sent)
    port.didSend(request, byteCount: body.count)
    restartIdleTimeout()
    row = RequestRow(for: label, in: timeline)
    // A step of its own, so that requests that are under way together arrive in any order.
    schedule(name: label) { [self, row] in
      guard !losesConnection("before the request arrives") else { return }
      row?.arrive()
      take(server.answer(requestAt: index, in: timeline), for: row)
    }
  }

  private var headers: Headers {
    var headers: Headers = Headers(request.allHTTPHeaderFields ?? [:])
    var additional: [String: String] = [:]
    for (name, value): (AnyHashable, Any) in configuration.httpAdditionalHeaders ?? [:] {
      additional["\(name.base)"] = "\(value)"
    }
    for (name, value): Headers.Element in Headers(additional) where headers[name] == nil {
      headers.add(name, value)
    }
    let hasOwnBody: Bool = request.httpBody?.isEmpty == false || request.httpBodyStream != nil
    if request.httpMethod == "POST" && hasOwnBody && headers["Content-Type"] == nil {
      headers.add("Content-Type", "application/x-www-form-urlencoded")
    }
    return headers
  }

  private func send(bodyFrom source: BodySource) {
    switch source {
    case .data(let data):
      body = data
    case .file(let file):
      guard file.isFileURL, let data: Data = try? Data(contentsOf: file) else {
        return fail(.fileDoesNotExist, "The file to upload cannot be read: \(file.path)")
      }
      body = data
    case .stream(let stream):
      return send(bodyFrom: stream)
    case .delegate:
      guard let delegate: any URLSessionTaskDelegate = port.taskDelegate else { break }
      return ask { [port] (answer: @escaping @Sendable (InputStream?) -> Void) in
        port.askForBodyStream(delegate, answer)
      } then: { [self] (stream: InputStream?) in
        send(bodyFrom: stream.map(BodySource.stream) ?? .data(Data()))
      }
    }
    send()
  }

  /// A stream may be the user's own class, and may block, so it is read off the task's queue.
  private func send(bodyFrom stream: InputStream) {
    nonisolated(unsafe) let stream: InputStream = stream
    schedule { [self] in
      let data: Data? = stream.readToEnd()
      proceed { [self] in
        guard let data else { return fail(.requestBodyStreamExhausted, "The body stream failed.") }
        send(bodyFrom: .data(data))
      }
    }
  }

  private func refuseProtocol() {
    let message: String = """
      HTTPStubs answers only HTTP, so it refused \(request.url?.absoluteString ?? "a request"). \
      Put web sockets and FTP behind a protocol of your own, and fake that.
      """
    refuse(message, as: .unsupportedURL)
  }

  /// Fails the test, and then the task.
  func refuse(_ message: String, as code: URLError.Code) {
    schedule { [self] in
      server.fail(.misuse, message, at: server.location, in: timeline)
      proceed { [self] in fail(code, message) }
    }
  }

  private func take(_ answer: StubServer.Answer, for row: RequestRow?) {
    switch answer {
    case .response(let response):
      guard !losesConnection("before the reply arrives") else { return }
      let reply: Reply = response.reply(in: timeline, for: row)
      proceed { [self] in receive(reply) }
    case .closure(let respond, let request, let location):
      proceed { [self] in call(respond, with: request, at: location) }
    }
  }

  /// Lets the search fail the request, if the test has allowed that.
  private func losesConnection(_ moment: String) -> Bool {
    guard let timeline, timeline.isCurrent else { return false }
    var isLost = false
    withoutCapture {
      isLost = timeline.handle.meetsFault(
        .requestFailure, named: moment, deed: "loses its connection \(moment)")
    }
    if isLost {
      proceed { [self] in fail(.networkConnectionLost, "The network connection was lost.") }
    }
    return isLost
  }

  private func call(
    _ respond: @escaping Stub.Responder, with request: StubRequest, at line: SourceLine
  ) {
    awaited = launch { [self, row] in
      let response: StubResponse = await self.response(of: respond, to: request, at: line)
      if !Task.isCancelled { schedule { [self] in take(.response(response), for: row) } }
    }
  }

  /// Starts a task for the user's code. The result cancels it.
  func launch(_ work: @escaping @Sendable () async -> Void) -> ScheduledWork {
    var task: Task<Void, Never>?
    let start: () -> Void = { task = Task(operation: work) }
    if timeline == nil { server.owner.performInTest(start) } else { start() }
    // Cancelling runs the user's handlers, which must stay off the task's queue.
    return ScheduledWork { [self, task] in schedule { task?.cancel() } }
  }

  private func response(
    of respond: Stub.Responder, to request: StubRequest, at line: SourceLine
  ) async -> StubResponse {
    do {
      let response: StubResponse = try await respond(request)
      for warning: String in response.warnings { reportWarningOnce(warning, at: line) }
      guard let mistake: String = response.mistake else { return response }
      server.fail(.misuse, mistake, at: line, in: timeline)
      return .failure(URLError(.unknown, mistake, request.url))
    } catch {
      return .failure(failure(for: error, from: "The stub for \(request)", at: line))
    }
  }

  /// What the task fails with when the user's code has thrown. Most errors fail the test too.
  func failure(for error: any Error, from thrower: String, at line: SourceLine?) -> URLError {
    let url: URL? = port.originalRequest.url
    if let error: URLError = error as? URLError { return error }
    if error is CancellationError { return URLError(.cancelled, "cancelled", url) }
    if error.isAlreadyReported { return URLError(.unknown, "A check in the stub failed.", url) }
    let mistake: String = "\(thrower) threw \(error). To fail a request, throw a URLError."
    server.fail(.misuse, mistake, at: line ?? server.location, in: timeline)
    return URLError(.unknown, mistake, url)
  }
}

@available(Stillwater 1, *)
extension InputStream {
  /// Returns `nil` if the stream fails.
  fileprivate func readToEnd() -> Data? {
    if streamStatus == .notOpen { open() }
    defer { close() }
    var data: Data = Data()
    var buffer: [UInt8] = Array(repeating: 0, count: 65_536)
    while true {
      let count: Int = read(&buffer, maxLength: buffer.count)
      guard count > 0 else { return count == 0 ? data : nil }
      data.append(buffer, count: count)
    }
  }
}
