#if os(Linux)
  import Foundation

  /// Calls a function of the C library that Swift does not import, as C code in the test would.
  @discardableResult
  package func callC(_ name: String, _ words: Int...) -> Int {
    typealias Function = @convention(c) (Int, Int, Int, Int, Int, Int, Int) -> Int32
    let words = words + Array(repeating: 0, count: 7)
    let function = unsafeBitCast(dlsym(dlopen(nil, RTLD_NOW), name), to: Function.self)
    return Int(function(words[0], words[1], words[2], words[3], words[4], words[5], words[6]))
  }

  /// The address of a copy of `text`, which is good until the function that it is passed to returns.
  package func withCString<Result>(_ text: String, _ body: (Int) -> Result) -> Result {
    text.withCString { body(Int(bitPattern: $0)) }
  }

  /// A path in the temporary folder that nothing has yet.
  package func temporaryPath() -> String {
    NSTemporaryDirectory() + "stillwater-\(UUID().uuidString.prefix(13))"
  }

  package var openDescriptorCount: Int {
    (try? FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd").count) ?? .max
  }

  extension Descriptor {
    package static func udp() -> Self {
      Self(socket(AF_INET, Int32(SOCK_DGRAM.rawValue | SOCK_CLOEXEC.rawValue), 0))
    }

    package static func unix(_ type: __socket_type = SOCK_STREAM) -> Self {
      Self(socket(AF_UNIX, Int32(type.rawValue | SOCK_CLOEXEC.rawValue), 0))
    }

    /// Calls `bind`, `connect` or the like with the address of a Unix socket.
    @discardableResult
    package func call(
      _ function: (Int32, UnsafePointer<sockaddr>, socklen_t) -> Int32, path: String
    ) -> String {
      var address = sockaddr_un()
      address.sun_family = sa_family_t(AF_UNIX)
      withUnsafeMutableBytes(of: &address.sun_path) { $0.copyBytes(from: path.utf8) }
      return withUnsafePointer(to: address) {
        $0.withMemoryRebound(to: sockaddr.self, capacity: 1) {
          Self.outcome(function(number, $0, socklen_t(MemoryLayout<sockaddr_un>.size)))
        }
      }
    }

    /// Whether a connection or some bytes have come.
    package var hasInput: Bool { wait(for: POLLIN, milliseconds: 0).contains("in") }
  }
#endif
