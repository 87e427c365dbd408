#if os(Linux)
  import Foundation

  /// A program that has run to its end.
  package struct Subprocess: Sendable {
    package let process: pid_t
    /// The exit code, or 128 plus the signal that ended the program.
    package let status: Int32
    /// Standard output, and standard error too if that was asked for.
    package let output: String

    /// Runs `command`, whose first word is a path or is on the `PATH`, and waits for it.
    package init(
      running command: [String], environment: [String: String], keepsErrors: Bool = false
    ) throws {
      var launch = Launch(command, environment: environment)
      launch.silenced = [STDIN_FILENO] + (keepsErrors ? [] : [STDERR_FILENO])
      let (process, socket) = try launch.start(
        connectedAt: [STDOUT_FILENO] + (keepsErrors ? [STDERR_FILENO] : []))
      let bytes = try FileHandle(fileDescriptor: socket, closeOnDealloc: true).readToEnd()
      output = String(decoding: bytes ?? Data(), as: UTF8.self)
      (self.process, status) = (process, Launch.awaitStatus(of: process))
    }
  }
#endif
