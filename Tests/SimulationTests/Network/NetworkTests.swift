#if INTERPOSED
  import CEventFiles
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Virtual time, `sim.network`, and what a search varies.
  @Suite struct NetworkTests {
    @Test func latencyCountsOnceForEachTrip() async {
      await explore(runs: 20) { sim in
        sim.network.latency = .milliseconds(50)
        let listener = Descriptor.listener(port: 80)
        let client = Descriptor.connected(to: 80)
        #expect(sim.elapsed == .milliseconds(100))
        let server = listener.accept()
        #expect(sim.elapsed == .milliseconds(150))
        server.send("x")
        #expect(client.read() == "x")
        #expect(sim.elapsed == sim.network.latency * 4)
        for socket in [listener, client, server] { socket.close() }
      }
    }

    @Test func aPartitionHoldsBytesInOrderUntilItHeals() async {
      await explore(runs: 20) { sim in
        let ((client, server), (otherClient, otherServer)) = (
          Descriptor.connection(), Descriptor.connection()
        )
        sim.network.partition(port: server.port)
        for end in [client, client, otherClient] { end.send("ab") }
        #expect(server.wait(for: POLLIN, milliseconds: 3_600_000) == "[out]")
        #expect(otherServer.read(exactly: 2) == "ab")
        sim.network.heal(port: server.port)
        #expect(server.read(exactly: 4) == "abab")
        #expect(sim.elapsed == .seconds(3_600))
        for socket in [client, server, otherClient, otherServer] { socket.close() }
      }
    }

    @Test func aConnectTimesOutInAPartition() async {
      await simulate { sim in
        let (listener, client) = (Descriptor.listener(port: 80).nonblocking(), Descriptor.tcp())
        sim.network.partition(port: 80)
        #expect(client.connect(port: 80) == "ETIMEDOUT")
        #expect(sim.elapsed == .seconds(127))
        sim.network.heal(port: 80)
        #expect(listener.wait(for: POLLIN, milliseconds: 1) == "[]")
        for socket in [listener, client] { socket.close() }
      }
    }

    @Test func aCallerIsLetInOnceTheBacklogHasRoom() async {
      await simulate { sim in
        let listener = Descriptor.listener(port: 80, backlog: 0)
        let (first, second) = (Descriptor.connected(to: 80), Descriptor.tcp())
        DispatchQueue.global().asyncAfter(deadline: .now() + 2) { listener.accept().close() }
        #expect(second.connect(port: 80) == "0")
        #expect(sim.elapsed == .seconds(3))
        for socket in [listener, first, second] { socket.close() }
      }
    }

    @Test func aResetReachesBothEndsAndSparesTheListener() async {
      await explore(runs: 20) { sim in
        let listener = Descriptor.listener(port: 80)
        let (client, server) = (Descriptor.connected(to: 80), listener.accept())
        let reader = inBackground { server.read() }
        sim.network.reset(port: 80)
        #expect([reader(), client.send("x")] == ["ECONNRESET", "ECONNRESET"])
        let next = Descriptor.tcp()
        #expect(next.connect(port: 80) == "0")
        for socket in [listener, client, server, next] { socket.close() }
      }
    }

    @Test func aTimerDescriptorCountsWhatWasMissed() async {
      await simulate { sim in
        let timer = Descriptor(timerfd_create(CLOCK_MONOTONIC, 0))
        var setting = itimerspec(
          it_interval: timespec(tv_sec: 60, tv_nsec: 0),
          it_value: timespec(tv_sec: 3_600, tv_nsec: 0))
        timerfd_settime(timer.number, 0, &setting, nil)
        var count: UInt64 = 0
        _ = read(timer.number, &count, 8)
        #expect((count, sim.elapsed) == (1, .seconds(3_600)))
        await sim.advance(by: .seconds(190))
        timerfd_gettime(timer.number, &setting)
        _ = read(timer.number, &count, 8)
        #expect((count, setting.it_value.tv_sec) == (3, 50))
        timer.close()
      }
    }

    @Test(.enabled(if: FileManager.default.fileExists(atPath: "/proc/net/if_inet6")))
    func aWildcardListenerTakesBothFamilies() async {
      await simulate { _ in
        let (listener, old, new) = (
          Descriptor.tcp(AF_INET6), Descriptor.tcp(), Descriptor.tcp(AF_INET6)
        )
        #expect(listener.bind(port: 80, host: "::") == "0")
        listen(listener.number, 2)
        #expect([old.connect(port: 80), new.connect(port: 80, host: "::1")] == ["0", "0"])
        for socket in [listener, old, new] { socket.close() }
      }
    }

    @Test func aRunHasPortsOfItsOwn() async {
      let real = Descriptor.listener()
      defer { real.close() }
      let port = real.port
      await explore(runs: 5) { _ in
        let own = Descriptor.listener(port: port)
        let client = Descriptor.connected(to: port)
        #expect(own.wait(for: POLLIN) == "[in]")
        for socket in [own, client] { socket.close() }
      }
      #expect(real.wait(for: POLLIN, milliseconds: 0) == "[]")
    }

    @Test(arguments: [false, true]) func aShortReadIsFound(isFixed: Bool) async throws {
      let outcome = await Explorer(runs: 50).run { _ in
        let text = withConnection { client, server in
          client.send("hello")
          return [isFixed ? server.read(exactly: 5) : server.read()]
        }
        if text != ["hello"] { throw Bug() }
      }
      #expect(outcome.failure?.kind == (isFixed ? nil : .threw))
      #expect(
        isFixed
          || outcome.failure?.text.contains(/reads only \d of 5 bytes from 127.0.0.1:40001/) == true
      )
    }

    @Test(arguments: [false, true]) func connectionsMayOvertakeEachOther(isOneConnection: Bool)
      async
    {
      let outcome = await Explorer(.exhaustive(), runs: 5_000).run { _ in
        let (first, second) = (Descriptor.connection(), Descriptor.connection())
        defer {
          for end in [first.client, first.server, second.client, second.server] { end.close() }
        }
        first.client.send("1")
        let later = isOneConnection ? first : second
        later.client.send("2")
        later.server.wait(for: POLLIN)
        if first.server.read(1, flags: MSG_DONTWAIT) != "1" { throw Bug() }
      }
      #expect(outcome.failure?.kind == (isOneConnection ? nil : .threw))
      #expect(
        isOneConnection
          || outcome.failure?.text.contains(/delays 1 byte to 127.0.0.1:61\d+/) == true)
    }

    /// CI tries a few seeds. `STILLWATER_TEST_SEEDS` asks for more.
    @Test func aLargeTransferRepeatsExactly() async {
      let block = (0..<100_000).map { UInt8(truncatingIfNeeded: $0 % 251) }
      let count =
        ProcessInfo.processInfo.environment["STILLWATER_TEST_SEEDS"].flatMap(UInt64.init) ?? 3
      var all: Set<[Int]> = []
      for seed in 1...count {
        let histories = Log<[Int]>()
        for _ in 0..<2 {
          await explore(.random, runs: 1, seed: seed) { _ in
            let (client, server) = Descriptor.connection()
            let writer = inBackground {
              for _ in 0..<100 { _ = write(client.number, block, block.count) }
              client.close()
              return ""
            }
            var (lengths, total, isIntact) = ([Int](), 0, true)
            server.drain { part in
              isIntact = isIntact && part.first == block[total % block.count]
              lengths.append(part.count)
              total += part.count
            }
            _ = writer()
            server.close()
            #expect(total == 10_000_000 && isIntact)
            histories.add(lengths)
          }
        }
        #expect(histories.entries.count == 2 && Set(histories.entries).count == 1, "seed \(seed)")
        all.formUnion(histories.entries)
      }
      #expect(all.count == count)
    }
  }
#endif
