import CInterpose
import StillwaterSearch
import Synchronization

/// The code that made a captured call, as far as its nearest few callers show it.
@available(Stillwater 1, *)
struct CallSite {
  /// Sites are never freed, so a reference to one needs no counting.
  typealias Reference = UnsafePointer<CallSite>

  /// The calls whose machine code has more to tell.
  enum Call: Equatable {
    case access
    case mutex
    // An instrumented build has the next four.
    /// An exchange of a word that may be a `Mutex`.
    case mutexExchange
    case atomic(at: UInt)
    case memory
    case inoutUse
    case weakReference
    case other
  }

  enum Role {
    /// The user's. Only these are points.
    case point
    // Other agents may see what is done at the next three.
    /// A spy's, a wait's or a stub's.
    case double
    /// The concurrency library's, as with a stream's buffer.
    case stream
    case library
    /// The runtime's own for a task or a group. Only the order of its uses matters.
    case runtime
    case bookkeeping

    var isEffect: Bool { self == .double || self == .stream || self == .library }
  }

  private struct Registry: @unchecked Sendable {
    var authors: [UInt: Author] = [:]
    var sites: [UInt: Reference] = [:]
    var accesses: Set<UInt> = []
    var indices: [StableID: Int32] = [:]
  }

  private static let registry: Mutex<Registry> = Mutex(Registry())

  let callers: StillwaterCallers
  /// A hash of the names of the user's functions. It outlasts a relink, as when a token is pasted
  /// into a test, and edits to any other function.
  private(set) var name: StableID = .root
  /// A hash of their addresses.
  private(set) var code: StableID = .root
  /// Numbers the names that this process has seen.
  private(set) var index: Int32 = 0
  private(set) var role: Role = .bookkeeping
  private(set) var mutexCall: StillwaterMutexCall = .unknown

  /// For a site that takes a lock, whether `LockHelpers` has seen that given up.
  var isHolderKnown: Bool = false
  private(set) var isInC: Bool = false
  /// Whether it is in the function that gives the address of a static whose type is an atomic.
  private(set) var isOfStaticAtomic: Bool = false

  /// Takes a lock, and the first time microseconds. `ThreadPoints` remembers the answers.
  static func of(_ callers: StillwaterCallers, as call: Call = .other) -> Reference {
    nonisolated(unsafe) var reference: Reference!
    registry.withLock { registry in
      reference = registry.sites[callers.key] ?? register(callers, as: call, in: &registry)
    }
    return reference
  }

  /// Whether the call that returns to `address` is known to begin an access to a variable.
  static func isAccess(returningTo address: UInt) -> Bool {
    registry.withLock { $0.accesses.contains(address) }
  }

  func point(_ kind: Point.Kind, occurrence: Int32) -> Point {
    Point(kind, site: name, code: code, occurrence: occurrence)
  }

  private static func register(
    _ callers: StillwaterCallers, as call: Call, in registry: inout Registry
  )
    -> Reference
  {
    var site = CallSite(callers: callers)
    site.attribute(authors: &registry.authors)
    site.inspect(as: call)
    site.index = registry.indices[site.name] ?? Int32(registry.indices.count)
    registry.indices[site.name] = site.index
    let storage: UnsafeMutablePointer<CallSite> = .allocate(capacity: 1)
    storage.initialize(to: site)
    registry.sites[callers.key] = Reference(storage)
    if [.access, .memory, .inoutUse].contains(call) { registry.accesses.insert(callers.first) }
    return Reference(storage)
  }

  /// Each kind that was added to those of a variable and a lock has counts of its own, so that it shifts no other
  /// point of the same function.
  private mutating func inspect(as call: Call) {
    let code = callers.first
    switch call {
    // The optimizer moves an exclusivity check away from its access, even out of a lock's section.
    // A race between two such checks would be a false alarm.
    case .access where role == .point && stillwater_is_optimized_access(code):
      role = .bookkeeping
      Visibility.noteOptimizedCode(at: code)
    case .mutex: mutexCall = stillwater_mutex_call_at(code, stillwater_mutex_code_length)
    case .mutexExchange:
      // The optimizer moves a slow path to the end of its function.
      let end = SymbolTable.extent(at: code - 1)?.upperBound ?? code
      mutexCall = stillwater_mutex_call_at(code, end - code)
      if mutexCall == .unknown { inspect(as: .atomic(at: 0)) }
    case .atomic(let address):
      if Author.isCompilersCache(at: address, usedAt: code) { role = .bookkeeping }
      name = name.followed(by: StableID("atomic"))
    case .inoutUse where InoutPath.goesOn(after: code): role = .bookkeeping
    case .memory, .inoutUse:
      // A run hears of only some instructions, so each must count its own visits.
      let start = SymbolTable.extent(at: code - 1)?.lowerBound ?? code
      name = name.followed(by: Int(code - start))
    case .weakReference: name = name.followed(by: StableID("weak"))
    case .access, .other: break
    }
  }

  private mutating func attribute(authors known: inout [UInt: Author]) {
    let authors = callers.addresses.map { address in
      known[address] = known[address] ?? Author(returningTo: address)
      return known[address] ?? .unknown
    }
    if let first = authors.first?.usersFunction {
      isInC = !first.hasPrefix("$s")
      let isOfAtomicType =
        first.contains("7Atomics")
        || (first.contains("15Synchronization") && !first.contains("5Mutex"))
      isOfStaticAtomic = first.hasSuffix("vau") && isOfAtomicType
    }
    var isInUsersFile = false
    for (address, author) in zip(callers.addresses, authors) {
      switch author {
      // C that calls back is mostly our own, whose names a token must not depend on.
      case .user(let function) where role == .point && !function.hasPrefix("$s"):
        return
      case .user(let function):
        (role, name) = (.point, name.followed(by: StableID(function)))
      case .inlinedLibrary:
        isInUsersFile = true
      case .wrapper:
        break
      case .standardLibrary where role == .point:
        continue
      case .stillwater, .runtime, .concurrency, .standardLibrary, .toolchain, .unknown:
        guard role != .point else { return }
        // With no caller of its own in the file, it is the user's extension of a library's type.
        let isExtension = isInUsersFile && author != .stillwater
        role =
          switch author {
          case _ where isExtension: .point
          case .stillwater: .double
          case .concurrency: .stream
          case .runtime: .runtime
          case .standardLibrary: .bookkeeping
          default: .library
          }
        return
      }
      code = code.followed(by: Int(bitPattern: address))
    }
    if isInUsersFile { role = .point }
  }
}

extension StillwaterCallers {
  /// Tells one chain of calls from another.
  @inline(__always)
  var key: UInt {
    first &* 0x9e37_79b9_7f4a_7c15 &+ second &* 0xbf58_476d_1ce4_e5b9
      &+ third &* 0x94d0_49bb_1331_11eb &+ fourth &* 0xd6e8_feb8_6659_fd93 &+ outerKey
  }

  var addresses: [UInt] {
    [first, second, third, fourth, outer.0, outer.1, outer.2, outer.3, outer.4, outer.5]
      .filter { $0 != 0 }
  }

  @inline(__always)
  private var outerKey: UInt {
    outer.0 &* 0xa076_1d64_78bd_642f &+ outer.1 &* 0xe703_7ed1_a0b4_28db
      &+ outer.2 &* 0x8ebc_6af0_9c88_c6e3 &+ outer.3 &* 0x5899_65cc_7537_4cc3
      &+ outer.4 &* 0x1d8e_4e27_c47d_124f &+ outer.5 &* 0xeb44_acca_b455_d165
  }
}
