#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// What goes wrong with sockets, and where a run meets real ones.
  @Suite struct NetworkFailureTests {
    @Test(arguments: [false, true]) func aDeadlockSaysWhoWaitsToReadFromWhom(isFixed: Bool) async {
      var port: UInt16 = 0
      let failure = await failure { _ in
        _ = withConnection { client, server in
          port = server.port
          Thread.detachNewThread { _ = server.send(server.read(exactly: 4)) }
          client.send(isFixed ? "ping" : "pin")
          return [client.read()]
        }
      }
      #expect(failure?.kind == (isFixed ? nil : .deadlock))
      guard let text = failure?.text else { return }
      #expect(text.contains("waits for bytes from thread 1 at 127.0.0.1:\(port)"))
      #expect(text.contains("waits for bytes from body at 127.0.0.1:40001"))
      #expect(
        text.contains("Connection from 127.0.0.1:40001 (body) to 127.0.0.1:\(port) (thread 1)."))
    }

    @Test(arguments: [false, true]) func closingDoesNotEndAnAccept(shutsDown: Bool) async {
      let failure = await failure { sim in
        let listener = Descriptor.listener(port: 80)
        Thread.detachNewThread { _ = listener.accept() }
        await sim.settle()
        if shutsDown { listener.shutdown(SHUT_RDWR) }
        listener.close()
      }
      #expect(failure?.kind == (shutsDown ? nil : .leak))
      #expect(shutsDown || failure?.text.contains("waits for a connection to 127.0.0.1:80") == true)
      #expect(shutsDown || failure?.text.contains("Call `shutdown` on a socket first") == true)
    }

    @Test func aForgottenPartitionIsNamed() async {
      var port: UInt16 = 0
      let failure = await failure { sim in
        _ = withConnection { client, server in
          port = server.port
          sim.network.partition(port: server.port)
          return [client.send("x"), server.read()]
        }
      }
      #expect(failure?.text.contains("Port \(port) is partitioned") == true)
    }

    @Test func aBrokenPipeFailsOnlyItsRun() async throws {
      let child = try await ChildProcess.swiftTesting("BrokenPipe")
      #expect(child.lines(containing: "raised SIGPIPE").count == 1)
      #expect(child.lines(containing: "ignoresTheSignal() passed").count == 1)
    }

    @Test func badArgumentsAreMisuses() async {
      let bodies: [@Sendable (Simulation) -> Void] = [
        { $0.network.latency = .seconds(-1) }, { $0.network.partition(port: 0) },
        { $0.network.heal(port: 70_000) }, { $0.network.reset(port: -1) },
      ]
      for body in bodies { #expect(await failure { body($0) }?.kind == .misuse) }
    }

    @Test(arguments: Escape.all) func whatIsNotSimulatedFailsByName(_ escape: Escape) async {
      let failure = await failure { sim in
        let (client, server) = Descriptor.connection()
        defer { for end in [client, server] { end.close() } }
        try await escape.body(sim, client)
      }
      #expect(failure?.kind == .escaped)
      #expect(failure?.text.contains(escape.testDescription) == true, "\(failure?.text ?? "")")
    }

    @Test func socketsThatRunsLeaveOpenAreBounded() async {
      let numbers = Log<Int32>()
      await explore(.random, runs: 400) { sim in
        _ = sim.choose(from: [0, 1])
        numbers.add(Descriptor.listener(port: 80).number)
      }
      #expect(numbers.entries.count == 400 && Set(numbers.entries).count < 300)
    }

    struct Escape: Sendable, CustomTestStringConvertible {
      let testDescription: String
      let body: @Sendable (Simulation, Descriptor) async throws -> Void

      static let all: [Self] = [
        Self(testDescription: "a UDP socket") { sim, client in
          let datagrams = try sim.onOwnThread { Descriptor.udp() }
          var entries = [client, datagrams].map {
            pollfd(fd: $0.number, events: Int16(POLLIN), revents: 0)
          }
          poll(&entries, 2, 1_000)
          datagrams.close()
        },
        Self(testDescription: "`fdopen`") { _, client in _ = fdopen(client.number, "r") },
        Self(testDescription: "`MSG_OOB`") { _, client in _ = client.read(flags: MSG_OOB) },
        Self(testDescription: "exists only on the timeline") { sim, client in
          _ = try sim.onOwnThread { client.write("x") }
        },
      ]
    }
  }
#endif
