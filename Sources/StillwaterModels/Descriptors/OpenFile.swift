import CInterpose
import Glibc
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// What one or more of a run's descriptors refer to. No method of it waits.
///
/// This class is an `eventfd` or one end of a pipe. The kernel does their work at once, within the
/// call, so they repeat exactly and are left to it. Only the waiting is the run's.
class OpenFile {
  let run: RunHandle
  /// Empty once the file is closed.
  var descriptors: [Int32] = []
  /// The other end of a pipe or a pair of sockets.
  weak var peer: OpenFile?
  var hasPeer: Bool = false
  /// How many calls are waiting on the file. They keep it open, as they do for real.
  var blockedCallCount: Int = 0
  /// Whether it stays open only for those.
  var isClosing: Bool = false
  /// Who has used it last, for a report.
  weak var user: Agent?
  /// The `FILE` that `fdopen` has made for it.
  var standardStream: UnsafeMutableRawPointer?
  /// Names the calls that opened it.
  let origin: StableID = Place.here.site
  /// The life of the host that has opened it, or `nil` for the test itself.
  let boot: Boot?
  private let kindName: String

  init(named name: String, in run: RunHandle) {
    kindName = name
    (self.run, boot) = (run, run.boot)
  }

  final var descriptor: Int32 { descriptors.first ?? -1 }
  final var isBlocking: Bool { fcntl(descriptor, F_GETFL) & O_NONBLOCK == 0 }

  var name: String { kindName }
  /// Whether a real call would wait on it in vain.
  var needsTimeline: Bool { false }
  /// Whether only something outside the run can make it ready, as a child process that has the
  /// other end can.
  var dependsOnOutside: Bool { hasPeer && peer?.descriptors.isEmpty != false }
  /// Set if the kernel does not know when the file is ready. It counts the times that it became so.
  var edgeCount: Int? { nil }

  /// What a call that waits to read or write is waiting for.
  func awaited(toWrite: Bool) -> String { "\(toWrite ? "room in" : "input from") \(name)" }

  func readiness(for asked: Readiness) -> Readiness { .real(descriptor, asking: asked) }

  /// The program has been told `readiness`, and may rely on it.
  func noteReported(_ readiness: Readiness) {}

  /// In nanoseconds.
  func timeout(toWrite: Bool) -> Int64? { nil }

  func countUnread() throws(Errno) -> Int {
    var count: Int32 = 0
    try Errno.check(ioctl(descriptor, UInt(FIONREAD), &count))
    return Int(count)
  }

  /// The same, but as a hint on which no read relies.
  func estimateUnread() -> Int { (try? countUnread()) ?? 1 }

  func read(_ message: Message) throws(Errno) -> Int {
    guard message.count == 0 || !readiness(for: .input).isEmpty || !isOpen(for: O_RDONLY) else {
      throw .wouldBlock
    }
    return try Errno.check(readv(descriptor, message.parts, Int32(message.parts.count)))
  }

  func write(_ message: Message) throws(Errno) -> Int {
    if readiness(for: []).contains(.error) { throw Errno(EPIPE) }
    return try withoutBlocking { () throws(Errno) in
      try Errno.check(writev(descriptor, message.parts, Int32(message.parts.count)))
    }
  }

  final func withoutBlocking<Result>(_ call: () throws(Errno) -> Result) throws(Errno) -> Result {
    let flags = fcntl(descriptor, F_GETFL)
    guard flags & O_NONBLOCK == 0 else { return try call() }
    _ = fcntl(descriptor, F_SETFL, flags | O_NONBLOCK)
    defer { _ = fcntl(descriptor, F_SETFL, flags) }
    return try call()
  }

  /// Its host has lost power, so the closing that follows must tell no other.
  func vanish() {}

  /// Its last descriptor is about to be closed.
  func willClose() {}

  private func isOpen(for access: Int32) -> Bool {
    [access, O_RDWR].contains(fcntl(descriptor, F_GETFL) & O_ACCMODE)
  }
}
