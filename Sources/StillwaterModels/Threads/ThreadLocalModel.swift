import Foundation
import StillwaterRuntime

/// What Foundation keeps for each thread, such as its `NotificationQueue`.
///
/// The main lane's steps run on any of our threads, and must see one set of values. A task or block
/// must not see what an earlier one, or an earlier run, left on the same thread.
final class ThreadLocalModel: ModelBase, Model {
  private struct Slot: Hashable {
    let owner: ThreadIdentity
    let key: UInt32
  }

  private var values: [Slot: AnyObject] = [:]

  /// Returns false if the real thread is to answer.
  func read(_ key: UInt32, into value: UnsafeMutablePointer<UnsafeMutableRawPointer?>) -> Bool {
    guard !values.isEmpty else { return false }
    value.pointee = values[Slot(owner: ThreadIdentity(ofCallerIn: run), key: key)].map {
      Unmanaged.passUnretained($0).toOpaque()
    }
    return value.pointee != nil
  }

  /// Returns false if the real thread is to keep the value. It keeps its own `Thread`, and the current
  /// `OperationQueue`, which is set for one call only and released by hand.
  func write(_ value: UnsafeMutableRawPointer?, for key: UInt32) -> Bool {
    let owner = ThreadIdentity(ofCallerIn: run)
    if case .thread = owner { return false }
    guard let object: AnyObject = value.map({ Unmanaged.fromOpaque($0).takeUnretainedValue() }),
      !(object is OperationQueue || object is Thread)
    else { return false }
    values[Slot(owner: owner, key: key)] = object
    return true
  }
}
