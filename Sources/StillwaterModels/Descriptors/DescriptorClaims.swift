import CInterpose
import StillwaterRuntime
import Synchronization

/// The descriptors that mean nothing, or the wrong thing, to a real thread while a run has them.
enum DescriptorClaims {
  enum Kind {
    case connection
    /// What wakes an event loop that the run has borrowed.
    case eventLoop
  }

  /// Each with the way to fail its run, unless that has ended.
  private static let claims: Mutex<[Int32: (fail: (@Sendable (Finding) -> Void)?, kind: Kind)]> =
    Mutex([:])

  static func add(_ descriptor: Int32, as kind: Kind, for run: RunHandle) {
    let fail = run.fail
    claims.withLock { $0[descriptor] = (fail, kind) }
    stillwater_claim_descriptor(descriptor, true)
  }

  static func remove(_ descriptor: Int32) {
    stillwater_claim_descriptor(descriptor, false)
    _ = claims.withLock { $0.removeValue(forKey: descriptor) }
  }

  /// A connection that was left open is still a real socket that leads nowhere. Writing to it would
  /// raise `SIGPIPE`, so its claim stays until it is closed.
  static func outliveRun(_ descriptor: Int32) {
    claims.withLock { $0[descriptor] = (nil, .connection) }
    stillwater_claim_descriptor(descriptor, true)
  }

  static func hasOutlivedRun(_ descriptor: Int32) -> Bool {
    stillwater_is_claimed(descriptor)
      && claims.withLock { $0[descriptor].map { $0.fail == nil } == true }
  }

  /// Fails the run that has `descriptor`. Returns whether the caller's use must fail too.
  static func reportUse(of descriptor: Int32) -> Bool {
    guard let (fail, kind) = claims.withLock({ $0[descriptor] }) else { return false }
    fail?(.escaped(kind == .connection ? .connection : .eventLoop, place: .here))
    return kind == .connection
  }
}
