import CInterpose
import StillwaterKernel

/// Gives each boot of a host, and the test itself, statics of its own. The code has only one address for each, so
/// their bytes are swapped whenever the next step is another's.
@available(Stillwater 1, *)
final class HostStatics {
  private let fresh: FreshStatics
  /// The statics that may differ, and their tokens. One that is initialized at its first use joins them then.
  private var regions: [UnsafeMutableRawBufferPointer] = []
  private var knownTokens: Set<UnsafeMutableRawPointer> = []
  /// The bytes of all the regions, one after another, as a program finds them at its start.
  private var first: [UInt8] = []
  /// The same for each owner whose statics are not in place. The regions that have joined since are missing.
  private var saved: [ObjectIdentifier?: [UInt8]] = [:]
  private var owner: ObjectIdentifier?

  init(_ fresh: FreshStatics) {
    self.fresh = fresh
    for value in fresh.restorableValues { add(value.variable.bytes, beginningWith: value.bytes) }
    for variable in fresh.initializedSince { add(variable) }
  }

  func holds(_ address: UInt) -> Bool {
    regions.contains { address &- UInt(bitPattern: $0.baseAddress) < $0.count }
  }

  /// Whether the memory at `address` is now as `boot` sees it.
  func isInPlace(_ address: UInt, for boot: Boot?) -> Bool {
    owner == boot.map(ObjectIdentifier.init) || !holds(address)
  }

  /// Call it as the initializer of a fresh static begins.
  func noteFirstUse(ofStaticWith token: UnsafeMutableRawPointer) {
    if let variable = StaticTable.shared.variable(guardedBy: token) { add(variable) }
  }

  /// Puts the statics of `boot` in place, or with `nil`, those of the test.
  func enter(_ boot: Boot?) {
    let next = boot.map(ObjectIdentifier.init)
    guard next != owner else { return }
    if saved[next] == nil { fresh.retainFirstValues() }
    var bytes = saved.removeValue(forKey: next) ?? []
    bytes += first[bytes.count...]
    bytes.withUnsafeMutableBytes { bytes in
      guard var other = bytes.baseAddress else { return }
      for region in regions {
        if let start = region.baseAddress {
          stillwater_swap_bytes(start, other, UInt(region.count))
        }
        other += region.count
      }
    }
    (saved[owner], owner) = (bytes, next)
  }

  func discard(_ boot: Boot) {
    if owner == ObjectIdentifier(boot) { enter(nil) }
    saved[ObjectIdentifier(boot)] = nil
  }

  private func add(_ variable: StaticTable.Variable) {
    guard let token = variable.token, knownTokens.insert(token).inserted else { return }
    // The second half of a token is the lock of an initializer that is under way.
    add(.init(start: token, count: 8), beginningWith: repeatElement(0, count: 8))
    add(variable.bytes, beginningWith: variable.bytes.copy())
  }

  private func add(
    _ region: UnsafeMutableRawBufferPointer, beginningWith bytes: some Sequence<UInt8>
  ) {
    regions.append(region)
    first += bytes
  }
}
