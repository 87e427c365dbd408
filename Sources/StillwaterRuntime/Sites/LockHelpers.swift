import CInterpose
import Synchronization

/// The user's functions that only take or give up a lock for their callers. A report goes by those callers.
///
/// A helper is known by what it does. It has returned while its lock is still held, or it gives up a lock that it did not
/// take. Or it takes one lock, and is an accessor or runs a closure that it was passed.
@available(Stillwater 1, *)
enum LockHelpers {
  private struct State {
    /// These and the next are known by the addresses at which they begin.
    var oneSided: Set<UInt> = []
    /// For each function that may wrap a section, the calls in it that have led to a lock.
    var wrappers: [UInt: Set<UInt>] = [:]
  }

  private static let state: Mutex<State> = Mutex(State())

  static func contain(_ address: UInt) -> Bool {
    guard let function = function(at: address) else { return false }
    return state.withLock { $0.oneSided.contains(function) || $0.wrappers[function]?.count == 1 }
  }

  /// The name of a method begins with that of its class.
  static func includeMethod(ofClass symbol: String) -> Bool {
    state.withLock { $0.oneSided.union($0.wrappers.keys) }
      .contains { contain($0) && SymbolTable.name(at: $0)?.hasPrefix(symbol) == true }
  }

  /// Call it from a hook, while the lock of `hold` is held or as it is given up.
  @inline(__always)
  static func learn(from hold: LockHold?, isGivenUp: Bool) {
    guard let site = hold?.site, !site.pointee.isHolderKnown else { return }
    compareCallers(withThoseOf: site, isGivenUp: isGivenUp)
  }

  /// The function that holds the lock is the innermost one that has gone on to another call since it was taken.
  @inline(never)
  private static func compareCallers(withThoseOf site: CallSite.Reference, isGivenUp: Bool) {
    keepingErrno {
      UnsafeMutablePointer(mutating: site).pointee.isHolderKnown = isGivenUp
      let (then, now) = (Place(site.pointee.callers).addresses, Place.here.addresses)
      let (functionsThen, functionsNow) = (then.map(function), now.map(function))
      let pairs = then.indices.lazy.flatMap { old in now.indices.map { (old: old, new: $0) } }
      let holder = pairs.first { old, new in
        functionsThen[old] != nil && functionsThen[old] == functionsNow[new]
          && then[old] != now[new]
          && zip(then[(old + 1)...], now[(new + 1)...]).prefix(1).allSatisfy(==)
      }
      guard let holder else { return }
      let calls = then[holder.old...].compactMap { call in
        Author(returningTo: call + 1).usersFunction.map { (address: call, function: $0) }
      }
      // The name of a closure begins with that of the function that it is in.
      let candidates = calls.map(\.function).filter(mayWrap)
      let wrapping = calls.prefix { candidates.contains(where: $0.function.hasPrefix) }.map(
        \.address)
      state.withLock { state in
        state.oneSided.formUnion(functionsThen[..<holder.old].compactMap(\.self))
        if isGivenUp { state.oneSided.formUnion(functionsNow[..<holder.new].compactMap(\.self)) }
        for call in wrapping { state.wrappers[function(at: call) ?? 0, default: []].insert(call) }
      }
    }
  }

  private static func function(at address: UInt) -> UInt? {
    SymbolTable.extent(at: address)?.lowerBound
  }

  /// In a mangled name, `XE` is a closure that does not escape, and the last letters say what kind of code it is.
  private static func mayWrap(_ name: String) -> Bool {
    let kind = name.hasSuffix("Z") ? name.dropLast() : name[...]
    return (kind.hasSuffix("F") && kind.contains("XE")) || FunctionName.isAccessor(kind)
  }
}
