#if INTERPOSED
  import StillwaterHTTP
  import TestSupport
  import Testing

  /// After a challenge, a session retries with its own HTTP protocol, whichever one had the request.
  @Suite struct ChallengeRetryTests {
    private final class Challenger: URLProtocol {
      override class func canInit(with request: URLRequest) -> Bool { true }
      override class func canonicalRequest(for request: URLRequest) -> URLRequest { request }
      override func stopLoading() {}

      override func startLoading() {
        let response = HTTPURLResponse(
          url: request.url!, statusCode: 401, httpVersion: "HTTP/1.1",
          headerFields: ["WWW-Authenticate": "Basic realm=\"r\""])!
        client?.urlProtocol(self, didReceive: response, cacheStoragePolicy: .notAllowed)
        client?.urlProtocolDidFinishLoading(self)
      }
    }

    private final class Login: NSObject, URLSessionTaskDelegate {
      let hasPassword: Bool

      init(hasPassword: Bool) {
        self.hasPassword = hasPassword
      }

      func urlSession(
        _ session: URLSession, task: URLSessionTask,
        didReceive challenge: URLAuthenticationChallenge,
        completionHandler:
          @escaping @Sendable (URLSession.AuthChallengeDisposition, URLCredential?) -> Void
      ) {
        let credential = URLCredential(user: "user", password: "secret", persistence: .none)
        completionHandler(hasPassword ? .useCredential : .performDefaultHandling, credential)
      }
    }

    @Test(arguments: [false, true]) func theRetryIsNotSent(hasPassword: Bool) async {
      let listener = Descriptor.listener()
      defer { listener.close() }
      let address = URL(string: "http://127.0.0.1:\(listener.port)/account")!
      let failure = await failure { sim in
        let configuration = URLSessionConfiguration.ephemeral
        configuration.protocolClasses = [Challenger.self]
        let login = Login(hasPassword: hasPassword)
        URLSession(configuration: configuration, delegate: login, delegateQueue: nil)
          .dataTask(with: address).resume()
        await sim.settle()
      }
      #expect(failure?.kind == (hasPassword ? .escaped : nil), "\(failure?.text ?? "")")
      #expect(failure?.text.contains("GET \(address) was not sent") != false)
      #expect(!listener.hasInput)
    }
  }
#endif
