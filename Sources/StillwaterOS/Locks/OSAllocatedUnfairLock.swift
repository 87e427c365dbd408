// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

/// An `os_unfair_lock` with the state that it guards. Copies share both.
public struct OSAllocatedUnfairLock<State>: @unchecked Sendable {
  /// What a caller can insist on.
  public enum Ownership: Hashable, Sendable { case owner, notOwner }

  private final class Storage {
    let lock: os_unfair_lock_t = .allocate(capacity: 1)
    var state: State

    init(_ state: State) {
      self.state = state
      lock.initialize(to: os_unfair_lock())
    }

    deinit { lock.deallocate() }
  }

  private let storage: Storage

  public init(uncheckedState initialState: State) { storage = Storage(initialState) }

  public init(initialState: State) where State: Sendable { self.init(uncheckedState: initialState) }

  public func withLockUnchecked<Result>(_ body: (inout State) throws -> Result) rethrows -> Result {
    os_unfair_lock_lock(storage.lock)
    defer { os_unfair_lock_unlock(storage.lock) }
    return try body(&storage.state)
  }

  public func withLock<Result: Sendable>(_ body: @Sendable (inout State) throws -> Result) rethrows
    -> Result
  {
    try withLockUnchecked(body)
  }

  public func withLockIfAvailableUnchecked<Result>(_ body: (inout State) throws -> Result) rethrows
    -> Result?
  {
    guard os_unfair_lock_trylock(storage.lock) else { return nil }
    defer { os_unfair_lock_unlock(storage.lock) }
    return try body(&storage.state)
  }

  public func withLockIfAvailable<Result: Sendable>(
    _ body: @Sendable (inout State) throws -> Result
  ) rethrows
    -> Result?
  {
    try withLockIfAvailableUnchecked(body)
  }

  public func precondition(_ condition: Ownership) {
    condition == .owner
      ? os_unfair_lock_assert_owner(storage.lock) : os_unfair_lock_assert_not_owner(storage.lock)
  }
}

extension OSAllocatedUnfairLock where State == Void {
  public init() { self.init(uncheckedState: ()) }

  public func withLockUnchecked<Result>(_ body: () throws -> Result) rethrows -> Result {
    try withLockUnchecked { _ in try body() }
  }

  public func withLock<Result: Sendable>(_ body: @Sendable () throws -> Result) rethrows -> Result {
    try withLockUnchecked(body)
  }

  public func withLockIfAvailableUnchecked<Result>(_ body: () throws -> Result) rethrows -> Result?
  {
    try withLockIfAvailableUnchecked { _ in try body() }
  }

  public func withLockIfAvailable<Result: Sendable>(_ body: @Sendable () throws -> Result) rethrows
    -> Result?
  {
    try withLockIfAvailableUnchecked(body)
  }

  @available(*, noasync, message: "Use withLock, which cannot be held across an await.")
  public func lock() { os_unfair_lock_lock(storage.lock) }

  @available(*, noasync, message: "Use withLock, which cannot be held across an await.")
  public func unlock() { os_unfair_lock_unlock(storage.lock) }

  @available(*, noasync, message: "Use withLockIfAvailable, which cannot be held across an await.")
  public func lockIfAvailable() -> Bool { os_unfair_lock_trylock(storage.lock) }
}
