import Foundation
import StillwaterRuntime

// From a stub's reply to the end of the task, or to its next request.
@available(Stillwater 1, *)
extension Exchange {
  /// A reply whose head has arrived.
  struct Transfer {
    let reply: Reply
    let message: Reply.Message
    let response: HTTPURLResponse
  }

  func receive(_ reply: Reply) {
    awaited = nil
    if case .silence = reply.outcome { return }
    let delay = chooseDelay(of: reply)
    guard delay > .zero else { return receiveHead(of: reply) }
    awaited = proceed(after: delay, name: "the reply to \(label)") { [self] in
      receiveHead(of: reply)
    }
  }

  /// Hands the app a reply that is neither followed nor retried.
  func deliver(_ transfer: Transfer) {
    port.didReceive(transfer.response)
    afterDelegate { [self] in BodyDelivery(of: transfer, in: self).begin() }
  }

  /// Both ends of the range, and evenly spaced delays between them.
  private func chooseDelay(of reply: Reply) -> Duration {
    guard reply.spread > .zero, let timeline, timeline.isCurrent else { return reply.delay }
    let gaps = 8
    let delay = { (index: Int) in reply.delay + reply.spread * index / gaps }
    return delay(
      timeline.choose(count: gaps + 1, at: server.location) {
        "a delay of \(formatTime(delay($0).saturatedNanoseconds)) for the reply to \(label)"
      })
  }

  private func receiveHead(of reply: Reply) {
    if case .failure(let error) = reply.outcome { return fail(error) }
    if case .unusable(let why) = reply.outcome { return refuse(why, as: .resourceUnavailable) }
    guard case .message(var unframed) = reply.outcome, let url: URL = request.url else { return }
    let isConditional: Bool = ["If-None-Match", "If-Modified-Since"].contains {
      request.value(forHTTPHeaderField: $0) != nil
    }
    if reply.isRevalidated && isConditional { unframed.status = 304 }
    row?.conclude("got status \(unframed.status)")
    let message: Reply.Message = unframed.framed(for: request.httpMethod ?? "GET")
    guard let response: HTTPURLResponse = port.makeResponse(url: url, message: message) else {
      return fail(.badServerResponse, "The stub's reply is not valid HTTP.")
    }
    let transfer: Transfer = Transfer(reply: reply, message: message, response: response)
    let sentStoredCookies: Bool = cookies.header(for: url) != nil
    cookies.store(from: message.headers, for: url)
    restartIdleTimeout()

    if var redirect: Redirect = Redirect(of: request, by: message) {
      refreshCookies(of: &redirect.request, replacingOld: sentStoredCookies)
      follow(redirect, insteadOf: transfer)
    } else if let space: URLProtectionSpace = Authentication.space(of: message, from: url) {
      refreshCookies(of: &request, replacingOld: sentStoredCookies)
      authenticate(in: space, insteadOf: transfer)
    } else {
      authentication.rememberCredential(in: configuration.urlCredentialStorage)
      deliver(transfer)
    }
  }

  /// A `Cookie` header that the app wrote itself stays, unless the storage has one to send.
  private func refreshCookies(of request: inout URLRequest, replacingOld: Bool) {
    let header: String? = cookies.header(for: request.url)
    if header != nil || replacingOld { request.setValue(header, forHTTPHeaderField: "Cookie") }
  }

  private func follow(_ redirect: Redirect, insteadOf transfer: Transfer) {
    redirectCount += 1
    guard redirectCount <= Redirect.limit else {
      return fail(.httpTooManyRedirects, "too many HTTP redirects")
    }
    let go: @Sendable (URLRequest?) -> Void = { [self] (next: URLRequest?) in
      guard let next else { return deliver(transfer) }
      let keepsBody: Bool = redirect.keepsBody && next.httpMethod != "GET"
      body = next.httpBody ?? (keepsBody ? body : Data())
      request = next
      send()
    }
    guard let delegate: any URLSessionTaskDelegate = port.taskDelegate else {
      return go(redirect.request)
    }
    ask(
      { [port] (answer: @escaping @Sendable (URLRequest?) -> Void) in
        port.ask(delegate, toFollow: transfer.response, with: redirect.request, answer)
      }, then: go)
  }

  /// Lets a delegate see what has arrived before more does, so that it can cancel in time.
  func afterDelegate(_ work: @escaping @Sendable () -> Void) {
    guard port.progressDelegate != nil else { return work() }
    ask { (answer: @Sendable (()) -> Void) in
      answer(())
    } then: { (_: ()) in
      work()
    }
  }
}
