import CInterpose
import Foundation

/// Every process that the command has started, and all that those have. None is to outlive it.
enum Descendants {
  /// Call it before the first is started.
  static func keepTrack() { stillwater_adopt_orphans() }

  /// The children of each that ends become ours, and are next.
  static func endAll() {
    while case let children = children, !children.isEmpty {
      // One that has become another user's cannot be ended.
      let ended = children.filter { kill($0, SIGKILL) == 0 }
      guard !ended.isEmpty else { return }
      for child in ended { waitpid(child, nil, 0) }
    }
  }

  private static var children: [pid_t] {
    let processes = ((try? FileManager.default.contentsOfDirectory(atPath: "/proc")) ?? [])
      .compactMap { pid_t($0) }
    return processes.filter { process in
      let status = try? FileHandle(forReadingAtPath: "/proc/\(process)/status")?.read(
        upToCount: 1_024)
      return String(decoding: status ?? Data(), as: UTF8.self).contains("\nPPid:\t\(getpid())\n")
    }
  }
}
