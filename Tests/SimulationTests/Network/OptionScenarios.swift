#if INTERPOSED
  import Foundation
  import TestSupport

  extension SocketScenario {
    static let options: [SocketScenario] = [
      .init("a low-water mark", "[out] [in,out] abcdefgh") {
        withConnection { client, server in
          server.set(SO_RCVLOWAT, to: Int32(8))
          client.send("abc")
          let early = server.wait(for: POLLIN, milliseconds: 20)
          client.send("defgh")
          return [early, server.wait(for: POLLIN), server.read()]
        }
      },
      .init("the end that closes first keeps its port", "EOF EADDRINUSE") {
        rebinding(isReusing: false)
      },
      .init("unless both have SO_REUSEADDR", "EOF 0") { rebinding(isReusing: true) },
    ]

    static let datagrams: [SocketScenario] = [
      .init("datagrams keep their bounds", "on on two EAGAIN") {
        withDatagramPair { sender, receiver in
          for text in ["one", "two"] { sender.send(text) }
          return [
            receiver.read(2, flags: MSG_PEEK), receiver.read(2), receiver.read(),
            receiver.read(flags: MSG_DONTWAIT),
          ]
        }
      },
      .init("the address that one was sent to", "28 28 0 8 1 16777343 16777343") {
        withDatagramPair { sender, receiver in
          receiver.set(IP_PKTINFO, level: Int32(IPPROTO_IP), to: Int32(1))
          sender.send("x")
          var (header, words) = (msghdr(), [Int32](repeating: 0, count: 7))
          words.withUnsafeMutableBytes {
            (header.msg_control, header.msg_controllen) = ($0.baseAddress, $0.count)
            recvmsg(receiver.number, &header, 0)
          }
          return ["\(header.msg_controllen)"] + [0, 2, 3, 4, 5, 6].map { "\(words[$0])" }
        }
      },
      .init("one that is too large", "EMSGSIZE") {
        withDatagramPair { sender, _ in [sender.send(String(repeating: "x", count: 65_508))] }
      },
      .init("a port that has been closed", "1 ECONNREFUSED") {
        let (sender, receiver) = (Descriptor.udp(), Descriptor.udp())
        defer { sender.close() }
        _ = [receiver.bind(port: 0), sender.connect(port: receiver.port)]
        // A child process that another test is starting may have the socket for a moment, but then it is not for this sender.
        _ = receiver.connect(port: 9)
        receiver.close()
        return [sender.send("x"), sender.read()]
      },
      .init("a reply to the sender's port", "true pong") {
        withDatagramPair { sender, receiver in
          _ = receiver.connect(port: sender.port)
          receiver.send("pong")
          return ["\(receiver.peerPort == sender.port)", sender.read()]
        }
      },
    ]

    private static func rebinding(isReusing: Bool) -> [String] {
      let (listener, again) = (Descriptor.tcp(), Descriptor.tcp())
      defer { again.close() }
      for socket in [listener, again] { socket.set(SO_REUSEADDR, to: Int32(isReusing ? 1 : 0)) }
      _ = listener.bind(port: 0)
      listen(listener.number, 1)
      let (port, client) = (listener.port, Descriptor.connected(to: listener.port))
      let server = listener.accept()
      for socket in [listener, server] {
        socket.shutdown(SHUT_RDWR)
        socket.close()
      }
      let end = client.read()
      client.close()
      return [end, again.bind(port: port)]
    }

    private static func withDatagramPair(_ body: (Descriptor, Descriptor) -> [String]) -> [String] {
      let (sender, receiver) = (Descriptor.udp(), Descriptor.udp())
      defer { for end in [sender, receiver] { end.close() } }
      _ = [receiver.bind(port: 0), sender.connect(port: receiver.port)]
      return body(sender, receiver)
    }
  }
#endif
