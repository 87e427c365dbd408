#if INTERPOSED
  import StillwaterHTTP
  import TestSupport
  import Testing

  /// A session's requests to a server that listens in the run.
  @Suite struct LocalServerTests {
    private static let address = URL(string: "http://localhost:8080/notes?a=1")!

    /// Answers one request with `parts`, a second apart, and gives the request's text.
    @discardableResult
    private static func serve(_ parts: [String]) -> Log<String> {
      let (listener, received) = (Descriptor.listener(port: 8080), Log<String>())
      Thread.detachNewThread {
        let peer = listener.accept()
        listener.close()
        while !received.text.contains("\r\n\r\nhi") { received.add(peer.read()) }
        for part in parts {
          peer.send(part)
          sleep(1)
        }
        peer.close()
      }
      return received
    }

    @Test(arguments: [
      (["HTTP/1.1 201 Created\r\nContent-Length: 4\r\n\r\nab", "cd"], "201 abcd"),
      (["HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.0 200 OK\r\n\r\nab", "cd"], "200 abcd"),
      (
        [
          "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n", "1\r\nc\r\n0\r\n\r\n",
        ], "200 abc"
      ),
      (["HTTP/1.1 204 No Content\r\n\r\n"], "204 "),
      (["HTTP/1.1 200 OK\r\nContent-Length: 4\r\n\r\nab"], failed(.networkConnectionLost)),
      (["nonsense\r\n\r\n"], failed(.badServerResponse)),
    ])
    func aSessionReachesIt(parts: [String], expected: String) async {
      await explore(runs: 10) { sim in
        let received = Self.serve(parts)
        #expect(await URLSession.shared.fetch(request("PUT", Self.address, body: "hi")) == expected)
        #expect(received.text.hasPrefix("PUT /notes?a=1 HTTP/1.1\r\nHost: localhost:8080\r\n"))
        await sim.advance(by: .seconds(2))
      }
    }

    private static let encodedBodies: [(String, String)] = [
      ("gzip", "H4sIAAAAAAACA8vIBACsKpPYAgAAAA=="),
      ("deflate", "eJzLyAQAATsA0g=="),
      ("deflate", "y8gEAA=="),
      ("br", "iwCAaGkD"),
      ("zstd", "KLUv/SACEQAAaGk="),
      ("identity", "aGk="),
      (
        "gzip, gzip",
        "H4sIAAAAAAACA5Pv5mAAASbmt8c8GRkUOBg2eFUo3No/Q5Rjw16x5HVzl7/jNh4FAw2y3z"
          + "HHLX3d68DLzAAAagdn6LIBAAA="
      ),
      ("gzip", "ZGFtYWdlZA=="),
      ("unheard", "aGk="),
    ]

    @Test(arguments: encodedBodies) func aBodyIsDecodedAsForReal(encoding: String, base64: String)
      async throws
    {
      let body = try #require(Data(base64Encoded: base64))
      let head = "HTTP/1.1 200 OK\r\nContent-Encoding: \(encoding)\r\nContent-Length: \(body.count)"
      @Sendable func exchange() async -> [String] {
        let (listener, received) = (Descriptor.listener(), Log<String>())
        let address = URL(string: "http://127.0.0.1:\(listener.port)/")!
        Thread.detachNewThread {
          let peer = listener.accept()
          while !received.text.hasSuffix("\r\n\r\n") { received.add(peer.read()) }
          let reply = [UInt8]("\(head)\r\n\r\n".utf8) + body
          send(peer.number, reply, reply.count, Int32(MSG_NOSIGNAL))
          for socket in [peer, listener] { socket.close() }
        }
        let result = await URLSession(configuration: .ephemeral).fetch(request("GET", address))
        return [result]
          + received.text.split(separator: "\r\n").map(String.init).filter {
            $0.hasPrefix("Accept-Encoding")
          }
      }
      let real = await exchange()
      await explore(runs: 10) { _ in #expect(await exchange() == real) }
    }

    @Test func aStubComesFirstAndAClosedPortRefuses() async {
      await simulate { _ in
        let http = HTTPStubs()
        http.stub(.get("/notes"), with: .text("stub"))
        Descriptor.listener(port: 8080).close()
        #expect(await http.session.fetch(request("GET", Self.address)) == "200 stub")
        #expect(
          await http.session.fetch(request("PUT", Self.address)) == failed(.cannotConnectToHost))
      }
    }

    @Test func aPartitionTimesTheRequestOut() async {
      await simulate { sim in
        let listener = Descriptor.listener(port: 8080)
        sim.network.partition(port: 8080)
        let session = URLSession(configuration: .default)
        #expect(await session.fetch(request("GET", Self.address)) == failed(.timedOut))
        #expect(sim.elapsed == .seconds(60))
        listener.close()
      }
    }
  }
#endif
