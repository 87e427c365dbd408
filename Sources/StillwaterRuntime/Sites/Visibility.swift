import Synchronization

/// What this process has shown about which points can be seen in it.
@available(Stillwater 1, *)
package enum Visibility {
  private static let hasSeenOwnSymbols: Atomic<Bool> = Atomic(false)
  private static let hasSeenMutexLock: Atomic<Bool> = Atomic(false)
  private static let hasSeenMutexUnlock: Atomic<Bool> = Atomic(false)
  private static let hasSeenOptimizedCode: Atomic<Bool> = Atomic(false)

  /// What a search that switches anywhere must add. The start-up check must have used a `Mutex`.
  package static var caveats: [String] {
    guard hasSeenOwnSymbols.load(ordering: .relaxed) else {
      return ["This program has no symbols, so its locks and variables are not points."]
    }
    guard hasSeenMutexLock.load(ordering: .relaxed), hasSeenMutexUnlock.load(ordering: .relaxed)
    else {
      return ["In this build a Mutex is not a point, and in optimized code neither is a variable."]
    }
    return hasSeenOptimizedCode.load(ordering: .relaxed)
      ? ["Some code in this process is optimized. A Mutex or variable is not a point there."] : []
  }

  /// Whether `code`, which is ours, can be told from the user's.
  static func checkSymbols(at code: UInt) {
    hasSeenOwnSymbols.store(Author(returningTo: code) == .stillwater, ordering: .relaxed)
  }

  static func note(_ site: CallSite) {
    if site.mutexCall == .lock { hasSeenMutexLock.store(true, ordering: .relaxed) }
    if site.mutexCall == .unlock { hasSeenMutexUnlock.store(true, ordering: .relaxed) }
  }

  static func noteOptimizedCode(at code: UInt) {
    // Foundation comes here at the end of each thread, and looking an author up is slow.
    guard !Toolchain.isInFoundation(code), case .user = Author(returningTo: code) else { return }
    hasSeenOptimizedCode.store(true, ordering: .relaxed)
  }
}
