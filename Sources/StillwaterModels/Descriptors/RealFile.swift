import Foundation

/// What the kernel says of a descriptor that the run has not opened.
struct RealFile {
  private let descriptor: Int32

  init(_ descriptor: Int32) {
    self.descriptor = descriptor
  }

  var isEvent: Bool { target == "anon_inode:[eventfd]" }
  var isTimer: Bool { target == "anon_inode:[timerfd]" }

  var name: String {
    guard let type: Int32 = SocketOptions.read(SO_TYPE, of: descriptor) else {
      return target.hasPrefix("/") ? target : "a descriptor that was opened outside the run"
    }
    return type == SOCK_DGRAM.rawValue ? "a UDP socket" : "a socket that leads outside the run"
  }

  /// The descriptors that an `epoll` watches.
  var watched: [Int32] {
    let info = try? String(contentsOfFile: "/proc/self/fdinfo/\(descriptor)", encoding: .utf8)
    return (info ?? "").split(separator: "\n").filter { $0.hasPrefix("tfd:") }
      .compactMap { Int32($0.split(separator: " ")[1]) }.sorted()
  }

  private var target: String {
    (try? FileManager.default.destinationOfSymbolicLink(atPath: "/proc/self/fd/\(descriptor)"))
      ?? ""
  }
}
