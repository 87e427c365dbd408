#if INTERPOSED
  import CEventFiles
  import Foundation
  import TestSupport

  extension SocketScenario {
    static let pipes: [Self] = [
      Self("a pipe carries bytes and its end", "hi EOF [hup]") {
        let (reader, writer) = Descriptor.pipe()
        defer { reader.close() }
        let first = inBackground { reader.read() }
        writer.write("hi")
        writer.close()
        return [first(), reader.read(), reader.wait(for: POLLIN)]
      },
      Self("datagrams keep their bounds, and wake a reader", "one two EAGAIN") {
        let (reader, writer) = (Descriptor.udp(), Descriptor.udp())
        defer { for end in [reader, writer] { end.close() } }
        _ = reader.bind(port: 0)
        _ = writer.connect(port: reader.port)
        let both = inBackground { "\(reader.read()) \(reader.read())" }
        writer.send("one")
        writer.send("two")
        return [both(), reader.read(flags: MSG_DONTWAIT)]
      },
      Self("a full pipe holds its writer back", "200000 200000") {
        let (reader, writer) = Descriptor.pipe()
        defer { reader.close() }
        let total = inBackground {
          var count = 0
          reader.drain { count += $0.count }
          return "\(count)"
        }
        let written = writer.write(String(repeating: "x", count: 200_000))
        writer.close()
        return [written, total()]
      },
      Self("the wrong end of a pipe is an error, and no wait", "EBADF EBADF ENOTSOCK") {
        let (reader, writer) = Descriptor.pipe()
        defer { for end in [reader, writer] { end.close() } }
        return [writer.read(), reader.write("x"), writer.send("x")]
      },
      Self("a pair of Unix sockets", "500000 500000 EOF EPIPE") {
        let (left, right) = Descriptor.unixPair()
        defer { left.close() }
        let reader = inBackground { "\(right.read(exactly: 500_000).utf8.count)" }
        let counts = [left.send(String(repeating: "x", count: 500_000)), reader()]
        right.shutdown(SHUT_RDWR)
        right.close()
        return counts + [left.read(), left.send("x")]
      },
      Self("a Unix socket with a path", "ENOENT 0 0 hi") {
        let path = "/tmp/stillwater-\(getpid())-\(Int.random(in: 0..<1 << 40)).socket"
        defer { unlink(path) }
        let call = {
          (function: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32, socket: Descriptor) in
          var address = sockaddr_un()
          address.sun_family = sa_family_t(AF_UNIX)
          withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path.utf8) }
          return withUnsafeBytes(of: address) {
            Descriptor.outcome(
              function(
                socket.number, $0.assumingMemoryBound(to: sockaddr.self).baseAddress!,
                socklen_t($0.count)))
          }
        }
        let (listener, client) = (Descriptor.tcp(AF_UNIX), Descriptor.tcp(AF_UNIX))
        defer { for socket in [listener, client] { socket.close() } }
        let outcomes = [call(connect, client), call(bind, listener)]
        listen(listener.number, 1)
        let server = inBackground {
          let accepted = listener.accept()
          defer { accepted.close() }
          return accepted.read()
        }
        let connected = call(connect, client)
        client.send("hi")
        return outcomes + [connected, server()]
      },
      Self("an eventfd adds up, and wakes a reader", "5 7") {
        let event = Descriptor(eventfd(2, Int32(EFD_CLOEXEC)))
        defer { event.close() }
        let take: @Sendable () -> String = {
          var value: eventfd_t = 0
          eventfd_read(event.number, &value)
          return "\(value)"
        }
        eventfd_write(event.number, 3)
        let (first, second) = (take(), inBackground(take))
        eventfd_write(event.number, 7)
        return [first, second()]
      },
    ]

    static let polls: [Self] = [
      Self("select tells which is ready", "1 false true") {
        withConnection { client, server in
          client.send("x")
          // Other tests may have more files open than an `fd_set` has room for.
          let limit = max(client.number, server.number) + 1
          var set = [UInt64](repeating: 0, count: Int(limit) / 64 + 16)
          for end in [client, server] { set[Int(end.number) / 64] |= 1 << (end.number % 64) }
          let count = set.withUnsafeMutableBytes {
            select(limit, $0.baseAddress?.assumingMemoryBound(to: fd_set.self), nil, nil, nil)
          }
          return ["\(count)"]
            + [client, server].map { "\(set[Int($0.number) / 64] >> ($0.number % 64) & 1 == 1)" }
        }
      },
      Self("a level is reported until it is read", "[7] [7] []") {
        withEpoll(watching: EPOLLIN.rawValue) { epoll, client, server in
          client.send("x")
          let before = [epoll.wait(), epoll.wait()]
          _ = server.read()
          return before + [epoll.wait(milliseconds: 1)]
        }
      },
      Self("an edge is reported once", "[7] [] [7]") {
        withEpoll(watching: EPOLLIN.rawValue | EPOLLET.rawValue) { epoll, client, _ in
          client.send("x")
          let before = [epoll.wait(), epoll.wait(milliseconds: 1)]
          client.send("y")
          return before + [epoll.wait()]
        }
      },
      Self("a one-shot watch must be armed again", "[7] [] [8]") {
        withEpoll(watching: EPOLLIN.rawValue | EPOLLONESHOT.rawValue) { epoll, client, server in
          client.send("x")
          let first = epoll.wait()
          client.send("y")
          let second = epoll.wait(milliseconds: 1)
          epoll.change(EPOLL_CTL_MOD, server, EPOLLIN.rawValue, tag: 8)
          return [first, second, epoll.wait()]
        }
      },
      Self("epoll_ctl checks its list", "0 EEXIST ENOENT 0 ENOENT") {
        withConnection { client, server in
          let epoll = Epoll()
          defer { epoll.descriptor.close() }
          return [
            epoll.change(EPOLL_CTL_ADD, client), epoll.change(EPOLL_CTL_ADD, client),
            epoll.change(EPOLL_CTL_MOD, server), epoll.change(EPOLL_CTL_DEL, client),
            epoll.change(EPOLL_CTL_DEL, client),
          ]
        }
      },
      Self("those left out of a full list come next", "[7, 9]") {
        withEpoll(watching: EPOLLOUT.rawValue) { epoll, client, _ in
          epoll.change(EPOLL_CTL_ADD, client, EPOLLOUT.rawValue, tag: 9)
          return [(epoll.wait(limit: 1) + epoll.wait(limit: 1)).sorted()]
        }
      },
      Self("one epoll watches another, and a pipe", "[1] [2]") {
        withEpoll(watching: EPOLLIN.rawValue) { inner, client, server in
          let (outer, (reader, writer)) = (Epoll(), Descriptor.pipe())
          defer { for end in [outer.descriptor, reader, writer] { end.close() } }
          outer.change(EPOLL_CTL_ADD, inner.descriptor, EPOLLIN.rawValue, tag: 1)
          outer.change(EPOLL_CTL_ADD, reader, EPOLLIN.rawValue, tag: 2)
          client.send("x")
          let first = outer.wait()
          _ = server.read()
          let writing = inBackground { writer.write("x") }
          defer { _ = writing() }
          return [first, outer.wait()]
        }
      },
      Self("a timerfd wakes an epoll, and can be unset", "[3] 8 EAGAIN []") {
        let (epoll, timer) = (
          Epoll(), Descriptor(timerfd_create(CLOCK_MONOTONIC, Int32(TFD_CLOEXEC))).nonblocking()
        )
        defer { for end in [epoll.descriptor, timer] { end.close() } }
        let set = { (nanoseconds: Int) in
          var setting = itimerspec(
            it_interval: timespec(), it_value: timespec(tv_sec: 0, tv_nsec: nanoseconds))
          timerfd_settime(timer.number, 0, &setting, nil)
        }
        epoll.change(EPOLL_CTL_ADD, timer, EPOLLIN.rawValue, tag: 3)
        set(1_000_000)
        let outcomes = ["\(epoll.wait())", "\(timer.read().utf8.count)", timer.read()]
        set(1)
        timer.wait(for: POLLIN)
        set(0)
        return outcomes + ["\(epoll.wait(milliseconds: 2))"]
      },
      Self("Dispatch's sources follow a connection", "true hello EOF") {
        withConnection { client, server in
          let (queue, done, log) = (DispatchQueue(label: "sources"), DispatchGroup(), Box(""))
          let reading = DispatchSource.makeReadSource(fileDescriptor: server.number, queue: queue)
          let writing = DispatchSource.makeWriteSource(fileDescriptor: client.number, queue: queue)
          reading.setEventHandler {
            let text = server.read()
            log.value += text == "EOF" ? " EOF" : text
            if text == "EOF" { reading.cancel() }
          }
          writing.setEventHandler {
            client.send("hello")
            client.shutdown(SHUT_WR)
            writing.cancel()
          }
          for source in [reading, writing] as [any DispatchSourceProtocol] {
            done.enter()
            source.setCancelHandler { done.leave() }
            source.activate()
          }
          let hasHandle = reading.handle == server.number
          done.wait()
          return ["\(hasHandle)", log.value]
        }
      },
      Self("a FileHandle is told when its pipe has input", "hello") {
        let (pipe, arrived, log) = (Pipe(), DispatchSemaphore(value: 0), Box(""))
        pipe.fileHandleForReading.readabilityHandler = { handle in
          log.value = String(decoding: handle.availableData, as: UTF8.self)
          handle.readabilityHandler = nil
          arrived.signal()
        }
        pipe.fileHandleForWriting.write(Data("hello".utf8))
        arrived.wait()
        return withExtendedLifetime(pipe) { [log.value] }
      },
    ]

    /// The server's end is watched, with the tag 7.
    private static func withEpoll(
      watching events: UInt32, _ body: (Epoll, Descriptor, Descriptor) -> [[UInt64]]
    ) -> [String] {
      withConnection { client, server in
        let epoll = Epoll()
        defer { epoll.descriptor.close() }
        epoll.change(EPOLL_CTL_ADD, server, events, tag: 7)
        return body(epoll, client, server).map { "\($0)" }
      }
    }
  }
#endif
