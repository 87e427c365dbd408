import Foundation

/// How far a task has got with Basic authentication.
///
/// The session's own handling is never used: on Linux it retries over the real network.
@available(Stillwater 1, *)
struct Authentication {
  /// After this many refusals the app gets the 401, so that a wrong password cannot loop for ever.
  static let limit: Int = 20

  var failureCount: Int = 0
  var lastTried: (credential: URLCredential, space: URLProtectionSpace)?

  /// The protection space of a Basic challenge, if the message has one.
  static func space(of message: Reply.Message, from url: URL) -> URLProtectionSpace? {
    guard message.status == 401, let header: String = message.headers["WWW-Authenticate"],
      let basic: Range<String.Index> = header.firstRange(of: /(?i)(?:^|,)\s*basic(?:\s|,|$)/)
    else { return nil }
    let parameter: Regex<(Substring, quoted: Substring?, bare: Substring?)> =
      /(?i)realm\s*=\s*(?:"(?<quoted>[^"]*)"|(?<bare>[^\s,]*))/
    let match: (Substring, quoted: Substring?, bare: Substring?)? =
      header[basic.upperBound...].firstMatch(of: parameter)?.output
    let realm: Substring? = match?.quoted ?? match?.bare
    let scheme: String = url.scheme?.lowercased() ?? "http"
    return URLProtectionSpace(
      host: url.host ?? "", port: url.port ?? (scheme == "https" ? 443 : 80), protocol: scheme,
      realm: realm.map(String.init), authenticationMethod: NSURLAuthenticationMethodHTTPBasic)
  }

  /// A stored credential for `space`, unless it is the one that has just been refused.
  func proposal(for space: URLProtectionSpace, from storage: URLCredentialStorage?)
    -> URLCredential?
  {
    guard let storage else { return nil }
    // On Linux a space equals only itself, so the storage cannot look one up.
    let spaces: [URLProtectionSpace] = storage.allCredentials.keys.filter {
      (other: URLProtectionSpace) in
      (other.host, other.port, other.realm) == (space.host, space.port, space.realm)
    }
    let defaults: [URLCredential] = spaces.compactMap(storage.defaultCredential)
    let all: [URLCredential] = spaces.compactMap(storage.credentials).flatMap(\.values)
    let credential: URLCredential? = (defaults.isEmpty ? all : defaults).min {
      (left: URLCredential, right: URLCredential) in
      (left.user ?? "", left.password ?? "") < (right.user ?? "", right.password ?? "")
    }
    return credential == lastTried?.credential ? nil : credential
  }

  func rememberCredential(in storage: URLCredentialStorage?) {
    guard let lastTried else { return }
    storage?.set(lastTried.credential, for: lastTried.space)
  }
}

@available(Stillwater 1, *)
extension Exchange {
  private typealias Decision = (URLSession.AuthChallengeDisposition, URLCredential?)

  func authenticate(in space: URLProtectionSpace, insteadOf transfer: Transfer) {
    guard authentication.failureCount < Authentication.limit else { return deliver(transfer) }
    if authentication.lastTried == nil, let url: URL = request.url,
      let user: String = url.user(percentEncoded: false)
    {
      let password: String = url.password(percentEncoded: false) ?? ""
      let credential: URLCredential = URLCredential(
        user: user, password: password, persistence: .none)
      return retry(with: credential, in: space, insteadOf: transfer)
    }
    let proposal: URLCredential? = authentication.proposal(
      for: space, from: configuration.urlCredentialStorage)
    guard let delegate: any URLSessionTaskDelegate = port.taskDelegate else {
      return retry(with: proposal, in: space, insteadOf: transfer)
    }
    let challenge: URLAuthenticationChallenge = URLAuthenticationChallenge(
      protectionSpace: space, proposedCredential: proposal,
      previousFailureCount: authentication.failureCount, failureResponse: transfer.response,
      error: nil, sender: UnusedSender())
    ask { [port] (answer: @escaping @Sendable (Decision) -> Void) in
      port.ask(delegate, toMeet: challenge) {
        (disposition: URLSession.AuthChallengeDisposition, credential: URLCredential?) in
        answer((disposition, credential))
      }
    } then: { [self] (decision: Decision) in
      switch decision.0 {
      case .useCredential: retry(with: decision.1, in: space, insteadOf: transfer)
      case .performDefaultHandling: retry(with: proposal, in: space, insteadOf: transfer)
      case .cancelAuthenticationChallenge: fail(.cancelled, "cancelled")
      default: deliver(transfer)
      }
    }
  }

  private func retry(
    with credential: URLCredential?, in space: URLProtectionSpace, insteadOf transfer: Transfer
  ) {
    guard let credential else { return deliver(transfer) }
    authentication.failureCount += 1
    authentication.lastTried = (credential, space)
    let pair: Data = Data("\(credential.user ?? ""):\(credential.password ?? "")".utf8)
    request.setValue("Basic \(pair.base64EncodedString())", forHTTPHeaderField: "Authorization")
    send()
  }
}

/// A challenge must have a sender, though a session's delegate answers through a closure.
@available(Stillwater 1, *)
private final class UnusedSender: NSObject, URLAuthenticationChallengeSender {
  func use(_ credential: URLCredential, for challenge: URLAuthenticationChallenge) {}
  func continueWithoutCredential(for challenge: URLAuthenticationChallenge) {}
  func cancel(_ challenge: URLAuthenticationChallenge) {}
  func performDefaultHandling(for challenge: URLAuthenticationChallenge) {}
  func rejectProtectionSpaceAndContinue(with challenge: URLAuthenticationChallenge) {}
}
