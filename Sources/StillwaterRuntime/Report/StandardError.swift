import Foundation

/// Unbuffered, and safe to call as the process crashes.
@available(Stillwater 1, *)
package func writeToStandardError(_ text: String) {
  withoutCapture { _ = write(STDERR_FILENO, text, text.utf8.count) }
}
