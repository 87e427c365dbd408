import Foundation

/// Unbuffered, and safe to call as the process crashes.
package func writeToStandardError(_ text: String) {
  _ = write(STDERR_FILENO, text, text.utf8.count)
}
