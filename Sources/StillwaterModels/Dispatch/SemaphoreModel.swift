import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// `DispatchSemaphore`. The real one keeps the count, and a signal goes there only if nobody waits.
final class SemaphoreModel: ModelBase, Model {
  static let announcesUses: Bool = true

  private lazy var lists: WaitLists = WaitLists(named: "a semaphore", in: run)
  /// How many permits of each have woken a waiter that has yet to go on.
  private var grants: [Address: Int] = [:]

  /// Returns false on a timeout.
  func wait(for semaphore: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
    run.yield()
    run.announce(.touch(.object(semaphore)))
    defer { run.announce(.receive(.object(semaphore))) }
    let race = SystemRace(in: run)
    if takePermit(from: semaphore) { return true }
    if grants[Address(semaphore)] != nil && race.overtakesWaiter() {
      return takeGrant(of: semaphore)
    }
    let deadline = run.instant(of: time)
    guard deadline > run.now else { return false }
    while run.wait(in: lists.list(for: semaphore), until: deadline) {
      run.announce(.touch(.object(semaphore)))
      if takeGrant(of: semaphore) || takePermit(from: semaphore) { return true }
    }
    return race.beatsTimeout { grants[Address(semaphore)] != nil || hasPermit(semaphore) }
      && (takePermit(from: semaphore) || takeGrant(of: semaphore))
  }

  /// Returns whether that woke a waiter.
  func signal(_ semaphore: UnsafeMutableRawPointer) -> Bool {
    run.announce(.send(.object(semaphore)))
    defer { run.offerPoint() }
    if let waiter = SystemRace(in: run).waiterToWake(among: lists[semaphore]?.waiting ?? []) {
      grant(semaphore, to: waiter)
      return true
    }
    return run.process.ledger.noteReturning(.permit, to: semaphore)
      && stillwater_semaphore_signal(semaphore)
  }

  func noticeRealThreads() -> Bool {
    var hasWoken = false
    for (semaphore, list) in lists.awaited {
      while let waiter = list.first, takePermit(from: semaphore) {
        grant(semaphore, to: waiter)
        hasWoken = true
      }
    }
    return hasWoken
  }

  func forget(_ object: UnsafeMutableRawPointer) {
    lists.forget(object)
    grants[Address(object)] = nil
  }

  private func grant(_ semaphore: UnsafeMutableRawPointer, to waiter: Agent) {
    grants[Address(semaphore), default: 0] += 1
    run.wake(waiter)
  }

  private func takeGrant(of semaphore: UnsafeMutableRawPointer) -> Bool {
    guard let count = grants[Address(semaphore)] else { return false }
    grants[Address(semaphore)] = count > 1 ? count - 1 : nil
    return true
  }

  private func hasPermit(_ semaphore: UnsafeMutableRawPointer) -> Bool {
    guard stillwater_semaphore_try_wait(semaphore) else { return false }
    _ = stillwater_semaphore_signal(semaphore)
    return true
  }

  private func takePermit(from semaphore: UnsafeMutableRawPointer) -> Bool {
    guard stillwater_semaphore_try_wait(semaphore) else { return false }
    run.process.ledger.noteTaken(.permit, from: semaphore)
    return true
  }
}
