import StillwaterKernel
import StillwaterRuntime

/// The steps and Dispatch sources that wait for descriptors.
///
/// The kernel does not say whom a call has made ready, so each waiter is asked after every change.
final class DescriptorWaits: ModelBase {
  private struct Waiter {
    let list: WaitList
    let boot: Boot?
    let files: [OpenFile]
    let isReady: () -> Bool
  }

  private var waiters: [Waiter] = []
  private var observers: [() -> Bool] = []
  /// What steps were waiting on when they were dropped. Nothing is left that would close it.
  private var abandoned: [OpenFile] = []

  var filesOfDroppedSteps: [OpenFile] {
    (abandoned + waiters.flatMap(\.files)).flatMap { [$0] + (($0 as? EventPoll)?.members ?? []) }
  }

  var advice: String? {
    guard waiters.contains(where: { $0.boot == nil }) else { return nil }
    if waiters.contains(where: { $0.files.contains(where: \.isClosing) }) {
      return """
        Closing a descriptor does not end a call that waits on it, here or on Linux. Call \
        `shutdown` on a socket first.
        """
    }
    if run.hasBodyReturned { return "Stop each server and event loop before the body returns." }
    return """
      Look for a read of more than was sent, or an end that is never closed. If the other end is \
      real, wrap the work in `try await sim.outside { … }`.
      """
  }

  /// Parks the caller until `isReady`. Returns false if `deadline` came first.
  func wait(
    for what: @escaping () -> String, on files: [OpenFile], until deadline: Int64,
    isReady: @escaping () -> Bool
  ) -> Bool {
    // What the caller has done so far may be what the other end waits for.
    review()
    let list: WaitList = run.makeWaitList(named: .computed(what))
    let worker = run.callingThread
    waiters.append(Waiter(list: list, boot: run.boot, files: files, isReady: isReady))
    let wasWoken = run.wait(in: list, until: deadline)
    waiters.removeAll { $0.list === list }
    guard worker?.isAbandoned != true else {
      abandoned += files
      return false
    }
    return wasWoken || SystemRace(in: run).beatsTimeout(if: isReady)
  }

  /// The same for a call on one file, which stays open meanwhile.
  func wait(
    for what: @escaping () -> String, holding file: OpenFile, until deadline: Int64,
    isReady: @escaping () -> Bool
  ) -> Bool {
    file.blockedCallCount += 1
    defer { file.blockedCallCount -= 1 }
    return wait(for: what, on: [file], until: deadline, isReady: isReady)
  }

  /// `look` is called after every change, until it returns false.
  func observe(_ look: @escaping () -> Bool) {
    observers.append(look)
  }

  /// Returns whether that made any work ready.
  @discardableResult
  func review() -> Bool {
    let ticket = run.wakeCount
    for waiter in waiters where waiter.list.first != nil && waiter.isReady() {
      run.wakeAll(in: waiter.list)
    }
    observers = observers.filter { look in look() }
    return run.wakeCount != ticket
  }

  /// The steps of a host that has crashed never return from their waits.
  func forget(_ boot: Boot) {
    waiters.removeAll { $0.boot === boot }
  }

  func removeAll() {
    (waiters, observers, abandoned) = ([], [], [])
  }
}
