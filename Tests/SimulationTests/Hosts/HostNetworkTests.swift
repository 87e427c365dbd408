#if INTERPOSED
  import Foundation
  import FoundationNetworking
  import StillwaterHTTP
  import TestSupport
  import Testing

  @Suite(.ownProcess) struct HostNetworkTests {
    /// A host that answers each connection to port 80 with `reply`, and keeps it open.
    private func server(_ name: String, in sim: Simulation, reply: String? = nil) async
      -> Simulation.Host
    {
      let host = sim.host(name) {
        let listener = Descriptor.tcp()
        listener.set(SO_REUSEADDR, to: Int32(1))
        try #require(
          listener.bind(port: 80, host: "0.0.0.0") == "0" && listen(listener.number, 8) == 0)
        Thread.detachNewThread { while true { listener.accept().send(reply ?? name) } }
      }
      await sim.settle()
      return host
    }

    private func connect(_ client: Simulation.Host, to server: Simulation.Host) async throws
      -> Descriptor
    {
      try await client.run {
        let socket = Descriptor.tcp()
        try #require(
          socket.connect(port: 80, host: server.address) == "0"
            && socket.read(exactly: 1) == server.name)
        return socket
      }
    }

    @Test func eachHostHasItsOwnPortsAndAName() async {
      await explore(runs: 20) { sim async throws in
        let (a, b, c) = (await server("a", in: sim), await server("b", in: sim), sim.host("c"))
        let ask: @Sendable (String) -> String = { address in
          let socket = Descriptor.tcp()
          defer { socket.close() }
          let result = socket.connect(port: 80, host: address)
          return result == "0" ? socket.read() : result
        }
        #expect(try await a.run { [ask("127.0.0.1"), ask(b.address)] } == ["a", "b"])
        #expect(try await c.run { ask("127.0.0.1") } == "ECONNREFUSED")
        #expect(
          [ask(a.address), Descriptor.tcp().bind(port: 1, host: a.address)] == [
            "a", "EADDRNOTAVAIL",
          ])
        var found: UnsafeMutablePointer<addrinfo>?
        try #require(getaddrinfo("B", "80", nil, &found) == 0)
        var name = [CChar](repeating: 0, count: 64)
        getnameinfo(
          found?.pointee.ai_addr, found?.pointee.ai_addrlen ?? 0, &name, 64, nil, 0, NI_NUMERICHOST)
        freeaddrinfo(found)
        #expect(strcmp(name, b.address) == 0)
      }
    }

    @Test(arguments: [false, true]) func aPartitionHoldsBytesUntilItHeals(oneWay: Bool) async {
      await explore(runs: 20) { sim async throws in
        let (a, b) = (sim.host("a"), sim.host("b"))
        let listener = try await b.run { Descriptor.tcp() }
        try #require(
          listener.bind(port: 80, host: b.address) == "0" && listen(listener.number, 1) == 0)
        let near = try await a.run { Descriptor.tcp() }
        try #require(near.connect(port: 80, host: b.address) == "0")
        let far = try await b.run { listener.accept() }
        sim.network.partition([a], from: [b], oneWay: oneWay)
        for end in [near, far] { end.send("x") }
        await sim.advance(by: .seconds(60))
        #expect([far.hasInput, near.hasInput] == [false, oneWay])
        sim.network.heal()
        #expect([far.read(), near.read()] == ["x", "x"])
      }
    }

    @Test func aKillClosesAConnectionAndAPowerLossSaysNothing() async {
      await explore(runs: 20) { sim async throws in
        let (a, b) = (sim.host("a"), await server("b", in: sim))
        let first = try await connect(a, to: b)
        b.restart()
        #expect(first.read() == "EOF")
        await sim.settle()
        let second = try await connect(a, to: b)
        b.crash(.powerLoss)
        second.send("x")
        #expect(second.wait(for: POLLIN, milliseconds: 60_000) == "[out]")
        b.restart()
        #expect(second.read() == "ECONNRESET")
      }
    }

    @Test(arguments: [(false, "ETIMEDOUT", 16), (true, "ECONNRESET", 10)])
    func keepAliveFindsALostPeer(comesBack: Bool, error: String, seconds: Int) async {
      await simulate { sim async throws in
        let (a, b) = (sim.host("a"), await server("b", in: sim))
        let socket = try await connect(a, to: b)
        socket.set(SO_KEEPALIVE, to: Int32(1))
        for (name, value) in [(TCP_KEEPIDLE, 10), (TCP_KEEPINTVL, 2), (TCP_KEEPCNT, 3)] {
          socket.set(name, level: Int32(IPPROTO_TCP), to: Int32(value))
        }
        b.crash(.powerLoss)
        if comesBack { b.restart() }
        #expect(socket.read() == error && sim.elapsed == .seconds(seconds))
      }
    }

    @Test(arguments: [4, 6]) func aUserTimeoutEndsOnlyALongerPartition(seconds: Int) async {
      await simulate { sim async throws in
        let (a, b) = (sim.host("a"), await server("b", in: sim))
        let socket = try await connect(a, to: b)
        socket.set(TCP_USER_TIMEOUT, level: Int32(IPPROTO_TCP), to: Int32(5_000))
        sim.network.partition([b], from: [a])
        socket.send("x")
        await sim.advance(by: .seconds(seconds))
        sim.network.heal()
        await sim.advance(by: .seconds(60))
        #expect(socket.pendingError == (seconds > 5 ? "ETIMEDOUT" : "0"))
      }
    }

    @Test func datagramsBetweenHostsAreLostReorderedAndLate() async {
      let seen = Log<String>()
      await explore(runs: 300) { sim async throws in
        let (a, b) = (sim.host("a"), sim.host("b"))
        let (sender, receiver) = try await (
          a.run { Descriptor.udp() }, b.run { Descriptor.udp().nonblocking() }
        )
        try #require(
          receiver.bind(port: 53, host: "0.0.0.0") == "0"
            && sender.connect(port: 53, host: b.address) == "0")
        sim.network.jitter = sim.choose(from: [.zero, .seconds(4)])
        for text in ["1", "2"] { sender.send(text) }
        await sim.advance(by: .seconds(1))
        seen.add([receiver.read(), receiver.read()].filter { $0 != "EAGAIN" }.joined())
      }
      #expect(seen.entries.first == "12" && Set(seen.entries) == ["12", "21", "1", "2", ""])
    }

    @Test(.enabled(if: isPlainDebugBuild)) func aTraceHasADatagramsTextItsSenderAndAClockChange()
      async
    {
      let line = #line
      let outcome = await Explorer(runs: 1).run { sim in
        let (a, b) = (sim.host("a"), sim.host("b"))
        b.clockOffset = .seconds(-5)
        _ = try await b.run { Descriptor.udp().bind(port: 53, host: "0.0.0.0") }
        try await a.run {
          let socket = Descriptor.udp()
          try #require(socket.connect(port: 53, host: b.address) == "0")
          socket.send("vote 1")
          socket.send("\u{0}\u{1}")
        }
        throw Bug("")
      }
      let trace = (outcome.failure?.trace ?? "").split(whereSeparator: \.isWhitespace).joined(
        separator: " ")
      #expect(trace.contains("sets the clock of b 5s behind"), "\(trace)")
      #expect(trace.contains("sends the datagram \"vote 1\" to b"), "\(trace)")
      #expect(trace.contains("sends a datagram of 2 bytes to b"), "\(trace)")
      #expect(trace.contains("HostNetworkTests.swift:\(line + 8))"), "\(trace)")
    }

    @Test func aSessionReachesAHostByItsName() async {
      await explore(runs: 5) { sim async throws in
        _ = await server("api", in: sim, reply: "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nhi")
        let url = try #require(URL(string: "http://api/greeting"))
        let data = try await sim.host("app").run { try await URLSession.shared.data(from: url).0 }
        #expect(data == Data("hi".utf8))
      }
    }
  }
#endif
