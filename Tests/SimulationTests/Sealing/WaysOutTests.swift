#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Each way out of a run is stopped before it is taken, and works in `sim.outside`.
  @Suite struct WaysOutTests {
    @Test(arguments: WayOut.all, [false, true])
    func onlyRealWorkGetsOut(_ way: WayOut, isOutside: Bool) async throws {
      let world = RealWorld()
      defer { world.close() }
      let attempt: @Sendable (Simulation) throws -> Void = { sim in
        if isOutside { try sim.outside { way.take(world) } } else { way.take(world) }
      }
      let outcome = await Explorer(runs: isOutside ? 1 : 20).run { try attempt($0) }
      #expect(outcome.failure?.kind == (isOutside ? nil : .escaped), "\(outcome)")
      #expect(world.hasBeenReached == isOutside)
      guard let text = outcome.failure?.text else { return }
      #expect(text.contains(way.subject(world)) && text.contains("sim.outside"), "\(text)")
    }

    @Test(arguments: [
      "fork", "vfork", "_Fork", "daemon", "forkpty", "clone", "execv", "execvp", "execve", "execl",
      "execlp", "res_query", "syslog", "alarm",
    ]) func aCallWithNoHarmlessTwinIsRefused(_ name: String) async {
      let failure = await failure { _ in
        _ = withCString(name == "res_query" ? "localhost" : "/bin/true") { callC(name, $0) }
      }
      #expect(failure?.kind == .escaped)
    }

    @Test func aSignalToAnotherProcessIsNotSent() async throws {
      var (child, status) = (pid_t(0), Int32(0))
      let words = ["sleep", "1200"].map { (word: String) in strdup(word) } + [nil]
      defer { for word in words { free(word) } }
      try #require(posix_spawnp(&child, "sleep", nil, nil, words, environ) == 0)
      let sends: [@Sendable (pid_t) -> Void] = [
        { kill($0, SIGKILL) }, { sigqueue($0, SIGKILL, sigval()) },
        { callC("tgkill", Int($0), Int($0), Int(SIGKILL)) },
      ]
      for send in sends {
        let failure = await failure { [child] _ in send(child) }
        #expect(failure?.text.contains("signal 9 to process \(child)") == true)
      }
      await simulate { [child] _ in #expect(kill(child, 0) == 0) }
      #expect(waitpid(child, &status, WNOHANG) == 0)
      await simulate { [child] sim in _ = try await sim.outside { kill(child, SIGKILL) } }
      #expect(waitpid(child, &status, 0) == child && status == SIGKILL)
    }

    @Test func aStaticIsNotLeftWithARefusal() async throws {
      enum Shell {
        static let status = withCString("true") { callC("system", $0) }
      }
      #expect(await failure { _ in _ = Shell.status }?.kind == .escaped)
      #expect(Shell.status == 0)
    }

    @Test func localhostIsAnsweredInTheRun() async {
      await simulate { _ in
        var (hints, list) = (addrinfo(), UnsafeMutablePointer<addrinfo>?.none)
        hints.ai_socktype = Int32(SOCK_STREAM.rawValue)
        try #require(getaddrinfo("localhost", "80", &hints, &list) == 0)
        defer { freeaddrinfo(list) }
        let entries = sequence(first: try #require(list), next: \.pointee.ai_next).map(\.pointee)
        #expect(entries.map(\.ai_family) == [AF_INET, AF_INET6])
        var name = [CChar](repeating: 0, count: 64)
        #expect(getnameinfo(entries[0].ai_addr, entries[0].ai_addrlen, &name, 64, nil, 0, 0) == 0)
        #expect(strcmp(name, "localhost") == 0)
        #expect(gethostbyname("localhost")?.pointee.h_addr_list[0]?.pointee == 127)
      }
    }

    @Test func aReverseLookupIsRefused() async {
      let failure = await failure { _ in _ = gethostbyaddr([127, 0, 0, 1] as [UInt8], 4, AF_INET) }
      #expect(failure?.text.contains(#""127.0.0.1" was not looked up"#) == true)
    }

    @Test(arguments: [false, true]) func anotherProgramsPortRefuses(needsIt: Bool) async {
      let real = Descriptor.listener()
      defer { real.close() }
      let port = real.port
      let failure = await failure { _ in
        let client = Descriptor.tcp()
        defer { client.close() }
        let result = client.connect(port: port)
        #expect(result == "ECONNREFUSED")
        if needsIt { throw Bug() }
      }
      #expect(!real.hasInput)
      #expect(failure?.kind == (needsIt ? .threw : nil))
      #expect(failure?.text.contains("A connection to 127.0.0.1:\(port) was refused") != false)
    }

    @Test func aClientMayComeBeforeTheRunsUnixSocket() async {
      let path = temporaryPath()
      await explore(runs: 5) { _ in
        let (client, listener) = (Descriptor.unix(), Descriptor.unix())
        defer { for socket in [client, listener] { socket.close() } }
        #expect(client.call(connect, path: path) == "ENOENT")
        listener.call(bind, path: path)
        listen(listener.number, 1)
        #expect(client.call(connect, path: path) == "0")
      }
    }

    /// Each case is a run with the same port number, and all go on at once.
    @Test(arguments: 0..<6) func realWorkReachesItsOwnRunOnPortZero(number: Int) {
      simulate { sim in
        let listener = Descriptor.listener()
        let port = listener.port
        DispatchQueue.global().async {
          let accepted = listener.accept()
          accepted.send("\(number)")
          for socket in [accepted, listener] { socket.close() }
        }
        let reply = try sim.outside {
          let client = Descriptor.connected(to: port)
          defer { client.close() }
          return client.read(exactly: 1)
        }
        #expect(reply == "\(number)")
      }
    }

    @Test func portZeroMovesOffAPortThatAnotherProgramTakes() async throws {
      let child = try await ChildProcess.swiftTesting("portZeroIsTaken")
      #expect(child.status == 0, "\(child.output)")
    }

    @Test func realWorkWithoutAwaitIsReal() {
      simulate { sim in
        let (start, real) = (Date(), try sim.outside { Date() })
        #expect(real > start + 86_400)
        #expect(throws: Bug()) { try sim.outside { throw Bug() } }
        #expect(sim.elapsed == .zero)
      }
    }
  }

  /// Things outside any run, which can tell whether something has reached them.
  struct RealWorld: Sendable {
    let file = temporaryPath()
    let streamPath = temporaryPath()
    let datagramPath = temporaryPath()
    let datagrams = Descriptor.udp()
    let unixListener = Descriptor.unix()
    let unixDatagrams = Descriptor.unix(SOCK_DGRAM)
    let listener = Descriptor.listener()
    let olderSocket = Descriptor.tcp()
    let connection = Descriptor.connection()
    let port: UInt16

    init() {
      _ = datagrams.bind(port: 0)
      port = datagrams.port
      unixListener.call(bind, path: streamPath)
      listen(unixListener.number, 8)
      unixDatagrams.call(bind, path: datagramPath)
    }

    var command: String { "echo > \(file)" }

    var hasBeenReached: Bool {
      FileManager.default.fileExists(atPath: file)
        || [datagrams, unixListener, unixDatagrams, listener, connection.server].contains(
          where: \.hasInput)
    }

    func close() {
      let sockets = [datagrams, unixListener, unixDatagrams, listener, olderSocket]
      for socket in sockets + [connection.client, connection.server] { socket.close() }
      for path in [file, streamPath, datagramPath] { unlink(path) }
    }
  }

  struct WayOut: Sendable, CustomTestStringConvertible {
    let testDescription: String
    /// What the report must name.
    let subject: @Sendable (RealWorld) -> String
    let take: @Sendable (RealWorld) -> Void

    init(
      _ name: String, naming subject: @escaping @Sendable (RealWorld) -> String,
      take: @escaping @Sendable (RealWorld) -> Void
    ) {
      (testDescription, self.subject, self.take) = (name, subject, take)
    }

    static let all: [Self] = [
      Self("a datagram") {
        "127.0.0.1:\($0.port)"
      } take: { world in
        using(.udp()) {
          _ = $0.connect(port: world.port)
          $0.send("x")
        }
      },
      Self("a Unix connection", naming: \.streamPath) { world in
        using(.unix()) { $0.call(connect, path: world.streamPath) }
      },
      Self("a Unix datagram", naming: \.datagramPath) { world in
        using(.unix(SOCK_DGRAM)) {
          $0.call({ Int32(sendto($0, "x", 1, 0, $1, $2)) }, path: world.datagramPath)
        }
      },
      Self("an older socket") {
        "127.0.0.1:\($0.listener.port)"
      } take: {
        _ = $0.olderSocket.connect(port: $0.listener.port)
      },
      Self("an older connection") {
        "127.0.0.1:\($0.connection.server.port)"
      } take: {
        $0.connection.client.write("x")
      },
      Self("dprintf") {
        "127.0.0.1:\($0.connection.server.port)"
      } take: { world in
        _ = withVaList([]) { vdprintf(world.connection.client.number, "x", $0) }
      },
      Self("sendfile") {
        "127.0.0.1:\($0.connection.server.port)"
      } take: { world in
        using(Descriptor(open(#filePath, O_RDONLY))) {
          callC("sendfile", Int(world.connection.client.number), Int($0.number), 0, 1)
        }
      },
      Self("system", naming: \.file) { _ = withCString($0.command) { callC("system", $0) } },
      Self("popen", naming: \.file) { _ = popen($0.command, "r").map(pclose) },
      Self("posix_spawn") { _ in
        "/bin/sh"
      } take: { world in
        var child = pid_t(0)
        let words = ["sh", "-c", world.command].map { (word: String) in strdup(word) } + [nil]
        if posix_spawn(&child, "/bin/sh", nil, nil, words, nil) == 0 { waitpid(child, nil, 0) }
        for word in words { free(word) }
      },
    ]

    private static func using(_ descriptor: Descriptor, _ body: (Descriptor) -> Void) {
      body(descriptor)
      descriptor.close()
    }
  }
#endif
