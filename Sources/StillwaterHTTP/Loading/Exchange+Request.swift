import Foundation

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
    schedule { [self] in
      server.fail(.misuse, message, at: server.location, in: timeline)
      proceed { [self] in fail(.unsupportedURL, "unsupported URL") }
    }
  }

  private func take(_ answer: StubServer.Answer, for row: RequestRow?) {
    switch answer {
    case .response(let response):
      let reply: Reply = response.reply(in: timeline, for: row)
      proceed { [self] in receive(reply) }
    case .closure(let respond, let request, let location):
      proceed { [self] in call(respond, with: request, at: location) }
    }
  }

  private func call(
    _ respond: @escaping Stub.Responder, with request: StubRequest, at line: SourceLine
  ) {
    let launch: () -> Void = { [self, row] in
      let task: Task<Void, Never> = Task {
        let response: StubResponse = await self.response(of: respond, to: request, at: line)
        if !Task.isCancelled { schedule { [self] in take(.response(response), for: row) } }
      }
      // Cancelling runs the user's handlers, which must stay off the task's queue.
      awaited = ScheduledWork { [self] in schedule { task.cancel() } }
    }
    if timeline == nil { server.owner.performInTest(launch) } else { launch() }
  }

  private func response(
    of respond: Stub.Responder, to request: StubRequest, at line: SourceLine
  ) async -> StubResponse {
    let mistake: String
    do {
      let response: StubResponse = try await respond(request)
      guard let found: String = response.mistake else { return response }
      mistake = found
    } catch let error as URLError {
      return .failure(error)
    } catch is CancellationError {
      return .failure(URLError(.cancelled, "cancelled", request.url))
    } catch  where error.isAlreadyReported {
      return .failure(URLError(.unknown, "A check in the stub failed.", request.url))
    } catch {
      mistake = "The stub for \(request) threw \(error). To fail a request, throw a URLError."
    }
    server.fail(.misuse, mistake, at: line, in: timeline)
    return .failure(URLError(.unknown, mistake, request.url))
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
