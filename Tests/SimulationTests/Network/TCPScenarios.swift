#if INTERPOSED
  import Foundation
  import TestSupport

  extension SocketScenario {
    static let transfers: [Self] = [
      Self("bytes go both ways", "4 ping 4 pong") {
        withConnection {
          [$0.send("ping"), $1.read(exactly: 4), $1.write("pong"), $0.read(exactly: 4)]
        }
      },
      Self("a read waits for a write", "late") {
        withConnection { client, server in
          let reader = inBackground { server.read(exactly: 4) }
          usleep(1_000)
          client.send("late")
          return [reader()]
        }
      },
      Self("MSG_WAITALL joins writes, and stops at the end", "abcd ef EOF") {
        withConnection { client, server in
          for part in ["ab", "cd", "ef"] { client.send(part) }
          client.shutdown(SHUT_WR)
          return [server.read(exactly: 4), server.read(exactly: 4), server.read()]
        }
      },
      Self("a peek leaves the bytes", "x x x") {
        withConnection { client, server in
          client.send("x")
          return [server.read(flags: MSG_PEEK), server.read(flags: MSG_PEEK), server.read()]
        }
      },
      Self("what FIONREAD has counted is read whole", "5 hello") {
        withConnection { client, server in
          client.send("hello")
          server.wait(for: POLLIN)
          var count: Int32 = 0
          _ = ioctl(server.number, UInt(FIONREAD), &count)
          return ["\(count)", server.read()]
        }
      },
      Self("vectors are gathered and scattered", "5 5 hel lo") {
        withConnection { client, server in
          let bytes = UnsafeMutableRawBufferPointer.allocate(byteCount: 10, alignment: 1)
          defer { bytes.deallocate() }
          bytes.copyBytes(from: "hello-----".utf8)
          let parts = { (ranges: [Range<Int>]) in
            ranges.map { iovec(iov_base: bytes.baseAddress! + $0.lowerBound, iov_len: $0.count) }
          }
          let sent = writev(client.number, parts([0..<1, 1..<1, 1..<5]), 3)
          client.shutdown(SHUT_WR)
          server.wait(for: 0x2000)
          let count = readv(server.number, parts([7..<10, 5..<7]), 2)
          return ["\(sent)", "\(count)"]
            + [7..<10, 5..<7].map { String(decoding: bytes[$0], as: UTF8.self) }
        }
      },
      Self("nothing to read does not block if asked not to", "EAGAIN EAGAIN") {
        withConnection { [$1.read(flags: MSG_DONTWAIT), $0.nonblocking().read()] }
      },
      Self("a read times out", "EAGAIN") {
        withConnection { client, _ in
          client.set(SO_RCVTIMEO, to: timeval(tv_sec: 0, tv_usec: 5_000))
          return [client.read()]
        }
      },
      Self("a writer is held back until the other end reads", "EAGAIN [] true true") {
        withConnection { client, server in
          client.nonblocking()
          let block = String(repeating: "x", count: 1 << 20)
          var (total, last) = (0, "")
          // The kernel moves bytes from one buffer to the other for a moment.
          repeat {
            last = client.send(block)
            total += Int(last) ?? 0
          } while last != "EAGAIN" || client.wait(for: POLLOUT, milliseconds: 300) != "[]"
          let before = client.wait(for: POLLOUT, milliseconds: 0)
          let count = server.read(exactly: total).utf8.count
          return [last, before, "\(count == total)", "\(client.wait(for: POLLOUT) == "[out]")"]
        }
      },
      Self("a blocking write of more than the buffers hold is whole", "6000000 6000000") {
        withConnection { client, server in
          let reader = inBackground { "\(server.read(exactly: 6_000_000).utf8.count)" }
          return [client.send(String(repeating: "x", count: 6_000_000)), reader()]
        }
      },
      Self("a write times out half way", "true") {
        withConnection { client, _ in
          client.set(SO_SNDTIMEO, to: timeval(tv_sec: 0, tv_usec: 5_000))
          client.set(SO_SNDBUF, to: Int32(4_096))
          let count = Int(client.send(String(repeating: "x", count: 2_000_000))) ?? 0
          return ["\((1..<2_000_000).contains(count))"]
        }
      },
      Self("sendfile copies from a file", "6 #if IN") {
        withConnection { client, server in
          let file = open(#filePath, O_RDONLY | O_CLOEXEC)
          defer { close(file) }
          return [
            Descriptor.outcome(sendfile(client.number, file, nil, 6)), server.read(exactly: 6),
          ]
        }
      },
      Self("a copy keeps the connection open", "1 x EOF") {
        withClient { client, server in
          let copy = Descriptor(fcntl(server.number, F_DUPFD_CLOEXEC, 0))
          server.close()
          let sent = copy.send("x")
          let first = client.read()
          copy.close()
          return [sent, first, client.read()]
        }
      },
    ]

    static let endings: [Self] = [
      Self("a close comes after the bytes", "bye EOF EOF [in,out,end]") {
        withClient { client, server in
          server.send("bye")
          server.close()
          return [client.read(exactly: 3), client.read(), client.read(), client.wait(for: POLLIN)]
        }
      },
      Self("a half-closed end can still read", "0 EOF 2 ok EPIPE") {
        withConnection {
          [$0.shutdown(SHUT_WR), $1.read(), $1.send("ok"), $0.read(exactly: 2), $0.send("x")]
        }
      },
      Self("both ends have finished", "[in,out,end,hup] ENOTCONN 0") {
        withConnection { client, server in
          client.shutdown(SHUT_WR)
          _ = server.read()
          server.shutdown(SHUT_WR)
          return [client.wait(for: POLLHUP), client.shutdown(SHUT_RDWR), "\(client.peerPort)"]
        }
      },
      Self("a shutdown ends a read that waits", "EOF") {
        withConnection { client, _ in
          let reader = inBackground { client.read() }
          usleep(1_000)
          client.shutdown(SHUT_RD)
          return [reader()]
        }
      },
      Self("closing with unread input resets", "[in,out,end,error,hup] ECONNRESET EOF EPIPE") {
        withClient { client, server in
          client.send("unread")
          server.wait(for: POLLIN)
          server.close()
          return [client.wait(for: POLLERR), client.read(), client.read(), client.send("x")]
        }
      },
      Self("a linger of zero resets, after the bytes that have arrived", "x ECONNRESET") {
        withClient { client, server in
          server.send("x")
          client.wait(for: POLLIN)
          server.set(SO_LINGER, to: linger(l_onoff: 1, l_linger: 0))
          server.close()
          client.wait(for: POLLERR)
          return [client.read(), client.read()]
        }
      },
      Self("the first write to a closed end succeeds", "EOF 1 [in,out,end,error,hup] EPIPE EOF") {
        withClient { client, server in
          server.close()
          return [
            client.read(), client.send("x"), client.wait(for: POLLERR), client.send("x"),
            client.read(),
          ]
        }
      },
      Self("a reset ends a write that waits", "true") {
        withClient { client, server in
          let writer = inBackground { client.send(String(repeating: "x", count: 20_000_000)) }
          server.wait(for: POLLIN)
          server.close()
          return ["\((1..<20_000_000).contains(Int(writer()) ?? 0))"]
        }
      },
    ]

    static let connecting: [Self] = [
      Self("a new socket is not connected", "[out,hup] ENOTCONN EPIPE ENOTCONN 0 0") {
        let socket = Descriptor.tcp()
        defer { socket.close() }
        return [
          socket.wait(for: POLLOUT), socket.read(), socket.send("x"), socket.shutdown(SHUT_WR),
          "\(socket.port)", "\(socket.peerPort)",
        ]
      },
      Self("a port with no listener refuses, until there is one", "ECONNREFUSED 0 EISCONN") {
        let (server, client) = (Descriptor.tcp(), Descriptor.tcp())
        defer { for socket in [server, client] { socket.close() } }
        _ = server.bind(port: 0)
        let first = client.connect(port: server.port)
        listen(server.number, 1)
        return [first, client.connect(port: server.port), client.connect(port: server.port)]
      },
      Self("a connect that does not block reports later", "EINPROGRESS [out] 0 0 EISCONN") {
        let (listener, client) = (Descriptor.listener(), Descriptor.tcp().nonblocking())
        defer { for socket in [listener, client] { socket.close() } }
        return [
          client.connect(port: listener.port), client.wait(for: POLLOUT), client.pendingError,
          client.connect(port: listener.port), client.connect(port: listener.port),
        ]
      },
      Self("and so does its refusal", "EINPROGRESS [in,out,end,error,hup] ECONNREFUSED 0") {
        let (server, client) = (Descriptor.tcp(), Descriptor.tcp().nonblocking())
        defer { for socket in [server, client] { socket.close() } }
        _ = server.bind(port: 0)
        return [
          client.connect(port: server.port), client.wait(for: POLLOUT), client.pendingError,
          client.pendingError,
        ]
      },
      Self("each end knows the other's port", "true true") {
        withConnection { ["\($0.port == $1.peerPort)", "\($0.peerPort == $1.port)"] }
      },
      Self("a port has one owner", "EADDRINUSE EADDRINUSE EINVAL EADDRNOTAVAIL") {
        let (listener, other) = (Descriptor.listener(), Descriptor.tcp())
        defer { for socket in [listener, other] { socket.close() } }
        other.set(SO_REUSEADDR, to: Int32(1))
        return [
          other.bind(port: listener.port), other.bind(port: listener.port, host: "0.0.0.0"),
          listener.bind(port: 0), other.bind(port: 0, host: "203.0.113.9"),
        ]
      },
      Self("a listener has nothing to accept", "1 [] EAGAIN ENOTCONN") {
        let listener = Descriptor.listener().nonblocking()
        defer { listener.close() }
        return [
          "\(listener.option(SO_ACCEPTCONN))", listener.wait(for: POLLIN, milliseconds: 1),
          Descriptor.outcome(listener.accept().number), listener.read(),
        ]
      },
      Self("bytes and the end wait for the accept", "[in] hi EOF") {
        let listener = Descriptor.listener()
        let client = Descriptor.connected(to: listener.port)
        client.send("hi")
        client.close()
        let ready = listener.wait(for: POLLIN)
        let server = listener.accept()
        defer { for socket in [listener, server] { socket.close() } }
        return [ready, server.read(exactly: 2), server.read()]
      },
      Self("closing a listener resets what it has not accepted", "ECONNRESET") {
        let listener = Descriptor.listener()
        let client = Descriptor.connected(to: listener.port)
        defer { client.close() }
        listener.wait(for: POLLIN)
        listener.close()
        return [client.read()]
      },
      Self("a shutdown ends an accept that waits", "EINVAL") {
        let listener = Descriptor.listener()
        defer { listener.close() }
        let acceptor = inBackground { Descriptor.outcome(listener.accept().number) }
        usleep(1_000)
        listener.shutdown(SHUT_RDWR)
        return [acceptor()]
      },
      Self("a full backlog leaves a caller waiting", "EINPROGRESS [] EALREADY") {
        let listener = Descriptor.listener(backlog: 0)
        let (first, second) = (
          Descriptor.connected(to: listener.port), Descriptor.tcp().nonblocking()
        )
        defer { for socket in [listener, first, second] { socket.close() } }
        listener.wait(for: POLLIN)
        return [
          second.connect(port: listener.port), second.wait(for: POLLOUT, milliseconds: 5),
          second.connect(port: listener.port),
        ]
      },
      Self("an accepted socket inherits options, but not O_NONBLOCK", "1 0") {
        let listener = Descriptor.listener().nonblocking()
        listener.set(SO_KEEPALIVE, to: Int32(1))
        let client = Descriptor.connected(to: listener.port)
        listener.wait(for: POLLIN)
        let server = listener.accept()
        defer { for socket in [listener, client, server] { socket.close() } }
        return ["\(server.option(SO_KEEPALIVE))", "\(fcntl(server.number, F_GETFL) & O_NONBLOCK)"]
      },
    ]
  }
#endif
