import Foundation
import Synchronization

/// The command's own output. Results go to standard output, and all else to standard error.
enum Console {
  private static let isOnTerminal: Bool = isatty(STDERR_FILENO) == 1
  private static let clearLine: String = isOnTerminal ? "\r\u{1B}[K" : ""
  /// In a log, lines of progress grow rarer.
  private static let nextProgress: Mutex<Duration> = Mutex(.seconds(5))

  static func print(_ text: String) {
    write(clearLine, to: .standardError)
    write(text.printable + "\n", to: .standardOutput)
  }

  static func note(_ text: String) {
    write(clearLine + text.printable + "\n", to: .standardError)
  }

  static func complain(_ message: String) {
    note("error: \(message)")
  }

  static func showProgress(_ text: @autoclosure () -> String, after time: Duration) {
    guard !isOnTerminal else { return write(clearLine + text(), to: .standardError) }
    let isDue = nextProgress.withLock { next in
      defer { if time >= next { next = time + min(time, .seconds(60)) } }
      return time >= next
    }
    if isDue { note(text()) }
  }

  private static func write(_ text: String, to file: FileHandle) {
    try? file.write(contentsOf: Data(text.utf8))
  }
}
