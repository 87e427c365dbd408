#if os(Linux)
  import Foundation

  /// Starts a program.
  ///
  /// Foundation's `Process` is no use in a test process: with over a thousand files open, it reads
  /// past the end of a buffer as it lists them, and can crash.
  package struct Launch {
    /// The first word is a path, or is on the `PATH`.
    package var command: [String]
    package var environment: [String: String]
    /// The program's descriptors that lead nowhere.
    package var silenced: [Int32] = []
    /// A file that gets its standard output and standard error.
    package var log: String?
    /// Whether it leads a group of processes, which a terminal's signals do not reach.
    package var hasOwnGroup: Bool = false

    package init(_ command: [String], environment: [String: String]) {
      (self.command, self.environment) = (command, environment)
    }

    /// Returns the process, and one end of a connection whose other end it has as each of `descriptors`.
    package func start(connectedAt descriptors: [Int32]) throws -> (process: pid_t, socket: Int32) {
      // Unlike a pipe, this can be closed to other children from the moment that it is made.
      var ends: [Int32] = [0, 0]
      guard socketpair(AF_UNIX, Int32(SOCK_STREAM.rawValue | SOCK_CLOEXEC.rawValue), 0, &ends) == 0
      else { throw POSIXError(POSIXErrorCode(rawValue: errno) ?? .EMFILE) }
      defer { close(ends[1]) }

      var actions = posix_spawn_file_actions_t()
      posix_spawn_file_actions_init(&actions)
      defer { posix_spawn_file_actions_destroy(&actions) }
      for number in descriptors { posix_spawn_file_actions_adddup2(&actions, ends[1], number) }
      for number in silenced {
        posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_RDWR, 0)
      }
      if let log {
        posix_spawn_file_actions_addopen(
          &actions, STDOUT_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0o666)
        posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO)
      }

      // Dispatch's threads block most signals, and a child would inherit that.
      var (attributes, noSignals) = (posix_spawnattr_t(), sigset_t())
      posix_spawnattr_init(&attributes)
      defer { posix_spawnattr_destroy(&attributes) }
      posix_spawnattr_setsigmask(&attributes, &noSignals)
      posix_spawnattr_setflags(
        &attributes, Int16(POSIX_SPAWN_SETSIGMASK | (hasOwnGroup ? POSIX_SPAWN_SETPGROUP : 0)))

      let arguments = command.map { strdup($0) } + [nil]
      let variables = environment.map { strdup("\($0)=\($1)") } + [nil]
      defer { for text in arguments + variables { free(text) } }
      var child: pid_t = 0
      let code = posix_spawnp(&child, command[0], &actions, &attributes, arguments, variables)
      guard code == 0 else {
        close(ends[0])
        throw POSIXError(POSIXErrorCode(rawValue: code) ?? .ENOENT)
      }
      return (child, ends[0])
    }

    /// Waits for a process to end. Returns its exit code, or 128 plus the signal that ended it.
    package static func awaitStatus(of process: pid_t) -> Int32 {
      var result: Int32 = 0
      while waitpid(process, &result, 0) < 0 && errno == EINTR {}
      let signal = result & 0x7f
      return signal == 0 ? (result >> 8) & 0xff : 128 + signal
    }
  }
#endif
