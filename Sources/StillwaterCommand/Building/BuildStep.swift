import Foundation
import StillwaterRuntime
import Synchronization

/// A tool that the command runs while it builds, and waits for.
struct BuildStep {
  private static let running: Mutex<pid_t?> = Mutex(nil)

  let command: [String]
  var variables: [String: String] = [:]
  /// With none, its output goes to standard error.
  var log: URL?

  /// Passes an interruption on to the tool that is running, which ends its own children, and waits for that.
  static func interrupt() {
    running.withLock { if let process = $0 { kill(process, SIGINT) } }
    let deadline = ContinuousClock.now + .seconds(10)
    while running.withLock({ $0 != nil }) && .now < deadline { usleep(10_000) }
  }

  /// Returns whether it has succeeded.
  func perform() throws -> Bool {
    var launch = Launch(
      command, environment: ProcessInfo.processInfo.environment.merging(variables) { $1 })
    launch.log = log?.path
    let (process, socket) = try launch.start(connectedAt: log == nil ? [STDOUT_FILENO] : [])
    Self.running.withLock { $0 = process }
    defer { Self.running.withLock { $0 = nil } }
    let output = FileHandle(fileDescriptor: socket, closeOnDealloc: true)
    while case let bytes = output.availableData, !bytes.isEmpty {
      try? FileHandle.standardError.write(contentsOf: bytes)
    }
    return Launch.awaitStatus(of: process) == 0
  }
}
