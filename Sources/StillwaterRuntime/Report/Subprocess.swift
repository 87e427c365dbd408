#if os(Linux)
  import Foundation

  /// A program that has run to its end.
  ///
  /// Foundation's `Process` is no use in a test process: with over a thousand files open, it reads
  /// past the end of a buffer as it lists them, and can crash.
  package struct Subprocess: Sendable {
    /// The exit code, or 128 plus the signal that ended the program.
    package let status: Int32
    /// Standard output, and standard error too if that was asked for.
    package let output: String

    /// Runs `command`, whose first word is a path or is on the `PATH`, and waits for it.
    package init(
      running command: [String], environment: [String: String], keepsErrors: Bool = false
    ) throws {
      // Unlike a pipe, this can be closed to other children from the moment that it is made.
      var ends: [Int32] = [0, 0]
      guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0
      else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EMFILE) }
      defer { close(ends[0]) }

      let child: pid_t
      do {
        defer { close(ends[1]) }
        child = try Self.spawn(command, environment, output: ends[1], keepsErrors: keepsErrors)
      }
      output = String(
        decoding: try FileHandle(fileDescriptor: ends[0]).readToEnd() ?? Data(), as: UTF8.self)
      var result: Int32 = 0
      while waitpid(child, &result, 0) < 0 && errno == EINTR {}
      let signal = result & 0x7f
      status = signal == 0 ? (result >> 8) & 0xff : 128 + signal
    }

    private static func spawn(
      _ command: [String], _ environment: [String: String], output: Int32, keepsErrors: Bool
    ) throws -> pid_t {
      var actions = posix_spawn_file_actions_t()
      posix_spawn_file_actions_init(&actions)
      defer { posix_spawn_file_actions_destroy(&actions) }
      posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0)
      posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO)
      posix_spawn_file_actions_adddup2(&actions, keepsErrors ? output : STDIN_FILENO, STDERR_FILENO)

      // Dispatch's threads block most signals, and a child would inherit that.
      var attributes = posix_spawnattr_t()
      var noSignals = sigset_t()
      posix_spawnattr_init(&attributes)
      defer { posix_spawnattr_destroy(&attributes) }
      posix_spawnattr_setsigmask(&attributes, &noSignals)
      posix_spawnattr_setflags(&attributes, Int16(POSIX_SPAWN_SETSIGMASK))

      let arguments: [UnsafeMutablePointer<CChar>?] = command.map { strdup($0) } + [nil]
      let variables: [UnsafeMutablePointer<CChar>?] =
        environment.map { strdup("\($0)=\($1)") } + [nil]
      defer { for text in arguments + variables { free(text) } }
      var child: pid_t = 0
      let code = posix_spawnp(&child, command[0], &actions, &attributes, arguments, variables)
      guard code == 0 else { throw POSIXError(POSIXErrorCode(rawValue: code) ?? .ENOENT) }
      return child
    }
  }
#endif
