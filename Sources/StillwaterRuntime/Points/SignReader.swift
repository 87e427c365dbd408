import CInterpose
import StillwaterSearch
import Synchronization

/// Reads the signs of sharing that are no points, in a run that has a trail. Most tell that the run has
/// something whose uses cannot be seen, so that no search of it is complete.
@available(Stillwater 1, *)
final class SignReader: Model {
  static let announcesUses: Bool = true

  private static let atomicTypes: [UInt] = [
    _Atomic8BitStorage.self, _Atomic16BitStorage.self, _Atomic32BitStorage.self,
    _Atomic64BitStorage.self,
    _Atomic128BitStorage.self,
  ].map { (type: Any.Type) in unsafeBitCast(type, to: UInt.self) }
  /// The classes of swift-atomics and SwiftNIO, by parts of their mangled names.
  private static let atomicClasses: [String] = [
    "$s7Atomics", "Helpers9NIOAtomic", "Helpers6AtomicC", "Helpers9AtomicBox",
  ]
  private static let isAtomicClass: AddressTest = AddressTest { type in
    HeapObject.name(ofClass: type).map { atomicClasses.contains(where: $0.contains) } == true
  }
  private static let isInDeinit: AddressTest = AddressTest {
    Author(returningTo: $0).usersFunction?.hasSuffix("CfD") == true
  }
  /// The runtime also gives a sign as each job begins and ends.
  private static let runsJob: AddressTest = AddressTest {
    SymbolTable.name(at: $0)?.contains("runJob") == true
  }

  private unowned(unsafe) let run: Run
  private var lookCount: Int = 0
  private var certain: BlindSpots = []
  /// Words that may be atomics, or may turn out to be that of a `Mutex`.
  private var words: [UInt] = []
  /// Allocations that may be shared through pointers, or may turn out to be locks.
  private var pointers: Set<UInt> = []

  init(run handle: RunHandle) {
    run = handle.run
  }

  var blindSpots: BlindSpots {
    let spins = run.handle.modelIfUsed(SpinWaits.self)?.unexplainedCount ?? 0
    return certain.union(words.isEmpty && spins == 0 ? [] : .atomics).union(
      pointers.isEmpty ? [] : .pointers)
  }

  func read(
    _ sign: StillwaterSign, at address: UInt, of type: UInt, from callers: StillwaterCallers
  ) {
    if sign == .task {
      let isOwnJob = Self.runsJob.holds(for: callers.first)
      return isOwnJob
        ? run.tasks.announceUse(ofTaskAt: address, .shared)
        : run.tasks.announceOrder(withTaskAt: address)
    }
    // What generic code does through a pointer is up to the standard library, which is never instrumented.
    if MemoryShadow.isAvailable && sign != .pointer && sign != .lastRelease { return }
    if sign == .object { return Self.isAtomicClass.holds(for: type) ? note(.atomics) : () }
    guard let site = ThreadPoints.usersSite(of: callers) else { return }
    switch sign {
    case .initialization: noteInitialization(at: address, of: type)
    case .pointer: pointers.insert(address)
    case .keyPath: note(.keyPaths)
    case .static where site.pointee.isOfStaticAtomic: note(.atomics)
    case .lastRelease: run.announce(.lastRelease)
    default: break
    }
  }

  func runDidEnd() {
    if run.conditions.trail != nil && !run.heartbeat.isSeized {
      run.conditions.sharing?.blindSpots.formUnion(blindSpots)
    }
  }

  func note(_ spot: BlindSpots) {
    certain.insert(spot)
  }

  /// Call it where the caller does something that others can see. Looking takes a microsecond, so a run whose trail
  /// is only a guide looks the first few times.
  func lookForDeinit() {
    lookCount += 1
    guard lookCount <= 200 || run.scheduler.events.isDetailed else { return }
    if stillwater_has_caller(Self.isInDeinit.holds) { run.announce(.deinitializer) }
  }

  func noteLock(at address: UnsafeRawPointer) {
    pointers.remove(UInt(bitPattern: address))
  }

  private func noteInitialization(at address: UInt, of type: UInt) {
    // A `Mutex` makes a word of 32 bits, and at once its value just behind that.
    if type == Self.atomicTypes[2] { return words.append(address) }
    if Self.atomicTypes.contains(type) { return note(.atomics) }
    if let word = words.last, (word + 4...word + 16).contains(address) { words.removeLast() }
  }

}
