import Glibc
import StillwaterKernel
import StillwaterRuntime

/// `flock`, and the record locks of `fcntl` that belong to an open file. The locks are real. But the
/// real wait for one that another step of the run holds would never end, so that step is parked.
final class FileLockModel: ModelBase, Model {
  private struct Hold {
    let descriptor: OpenDescriptor
    let isOfRecord: Bool
    /// Numbers the locks that were taken. The copies of a descriptor share its lock.
    let lock: Int
  }

  /// `F_OFD_SETLK` and `F_OFD_SETLKW`, which Swift does not import.
  private static let recordCommands: (trying: Int32, waiting: Int32) = (37, 38)

  private lazy var waiters: WaitList = run.makeWaitList(named: .text("a file's lock"))
  private var holds: [Hold] = []

  /// With no `range`, the operation is `flock`'s. Returns `nil` if the call is to be made for real,
  /// as when another process has the lock.
  func perform(_ operation: Int32, on descriptor: Int32, range: UnsafeMutableRawPointer?)
    throws(Errno) -> Int?
  {
    let mayWait = range == nil ? operation & LOCK_NB == 0 : operation == Self.recordCommands.waiting
    while Self.attempt(operation, on: descriptor, range: range) != 0 {
      guard errno == EWOULDBLOCK, mayWait else { throw Errno(errno) }
      let file = FileIdentity(of: descriptor)
      forgetClosedFiles()
      let isHeldInRun = holds.contains {
        $0.descriptor.file == file && $0.descriptor.number != descriptor
      }
      guard isHeldInRun, run.caller != nil else {
        // No other step runs until the real wait has given the caller the lock.
        note(operation, on: descriptor, range: range)
        return nil
      }
      guard run.wait(in: waiters) else { throw Errno(EINTR) }
    }
    note(operation, on: descriptor, range: range)
    return 0
  }

  private func note(_ operation: Int32, on descriptor: Int32, range: UnsafeMutableRawPointer?) {
    forgetClosedFiles()
    let record = range?.load(as: flock.self)
    let isUnlock = record.map { $0.l_type == F_UNLCK } ?? (operation & LOCK_UN != 0)
    let isWholeFile = record.map { $0.l_start == 0 && $0.l_len == 0 } ?? true
    let own = holds.first { $0.descriptor.number == descriptor }
    if isUnlock && isWholeFile {
      holds.removeAll { $0.lock == own?.lock }
    } else if !isUnlock && own == nil {
      let number = (holds.map(\.lock).max() ?? 0) + 1
      holds.append(
        Hold(descriptor: OpenDescriptor(descriptor), isOfRecord: range != nil, lock: number))
    }
    run.wakeAll(in: waiters)
  }

  func noteCopy(_ copy: Int32, of descriptor: Int32) {
    holds += holds.filter { $0.descriptor.number == descriptor && $0.descriptor.isStillOpen }.map {
      Hold(descriptor: OpenDescriptor(copy), isOfRecord: $0.isOfRecord, lock: $0.lock)
    }
  }

  /// Closing a file gives its lock up.
  func reviewParkedSteps() {
    if waiters.first != nil { forgetClosedFiles() }
  }

  /// A dropped step never closes its file, and the next run would wait for the lock for ever.
  func runDidEnd() {
    guard run.hasDroppedWork else { return }
    for hold in holds where hold.descriptor.isStillOpen {
      var wholeFile = flock()
      wholeFile.l_type = Int16(F_UNLCK)
      withUnsafeMutableBytes(of: &wholeFile) { bytes in
        let range = hold.isOfRecord ? bytes.baseAddress : nil
        _ = Self.attempt(LOCK_UN, on: hold.descriptor.number, range: range)
      }
    }
  }

  private func forgetClosedFiles() {
    let count = holds.count
    holds.removeAll { !$0.descriptor.isStillOpen }
    if holds.count < count { run.wakeAll(in: waiters) }
  }

  private static func attempt(
    _ operation: Int32, on descriptor: Int32, range: UnsafeMutableRawPointer?
  ) -> Int32 {
    range.map { fcntl(descriptor, recordCommands.trying, $0) }
      ?? flock(descriptor, operation | LOCK_NB)
  }
}
