import Foundation

/// Keeps two commands from working in one folder at once. The system gives it up if this process ends.
struct FolderLock: Sendable {
  private let descriptor: Int32

  /// Waits for the lock. Returns `nil` if the folder cannot be written in.
  init?(_ folder: URL) {
    descriptor = open(folder.appending(path: "lock").path, O_RDWR | O_CREAT | O_CLOEXEC, 0o666)
    guard descriptor >= 0 else { return nil }
    guard flock(descriptor, LOCK_EX | LOCK_NB) != 0 else { return }
    Console.note("Waiting for another `stillwater` that is working in \(folder.path).")
    while flock(descriptor, LOCK_EX) != 0 && errno == EINTR {}
  }

  func release() {
    close(descriptor)
  }
}
