import CInterpose
internal import CoreFoundation
import StillwaterRuntime

/// How the hooks in C know one of Core Foundation's objects.
func address(of object: AnyObject) -> UnsafeMutableRawPointer {
  Unmanaged.passUnretained(object).toOpaque()
}

/// A timer, an observer or a source, with the modes that it has been added in.
class LoopItem {
  let object: AnyObject
  unowned let loop: SimulatedRunLoop
  let run: RunHandle
  fileprivate(set) var modes: Set<LoopMode> = []

  init(_ address: UnsafeMutableRawPointer, on loop: SimulatedRunLoop, in run: RunHandle) {
    object = Unmanaged<AnyObject>.fromOpaque(address).takeUnretainedValue()
    (self.loop, self.run) = (loop, run)
  }

  var address: UnsafeMutableRawPointer { Unmanaged.passUnretained(object).toOpaque() }

  func didJoin(_ mode: LoopMode) {}
  func didLeave(_ mode: LoopMode) {}
  func didLeaveLoop() {}
}

final class LoopObserver: LoopItem {
  private var isFiring: Bool = false
  private var observer: CFRunLoopObserver { unsafeDowncast(object, to: CFRunLoopObserver.self) }

  var order: Int { CFRunLoopObserverGetOrder(observer) }

  func notify(of activity: CFRunLoopActivity) {
    guard !isFiring, CFRunLoopObserverGetActivities(observer) & activity.rawValue != 0 else {
      return
    }
    isFiring = true
    run.asUserCode {
      Callouts.notify(observer, of: activity)
      if !CFRunLoopObserverDoesRepeat(observer) { CFRunLoopObserverInvalidate(observer) }
    }
    isFiring = false
  }
}

final class LoopSource: LoopItem {
  var isSignalled: Bool = false
  private var context: CFRunLoopSourceContext = CFRunLoopSourceContext()

  override init(_ address: UnsafeMutableRawPointer, on loop: SimulatedRunLoop, in run: RunHandle) {
    super.init(address, on: loop, in: run)
    CFRunLoopSourceGetContext(source, &context)
  }

  var order: Int { CFRunLoopSourceGetOrder(source) }
  private var source: CFRunLoopSource { unsafeDowncast(object, to: CFRunLoopSource.self) }
  private var realLoop: CFRunLoop { Unmanaged.fromOpaque(loop.real).takeUnretainedValue() }

  func perform() {
    isSignalled = false
    run.asUserCode { context.perform?(context.info) }
  }

  override func didJoin(_ mode: LoopMode) {
    run.asUserCode { context.schedule?(context.info, realLoop, mode.string) }
  }

  override func didLeave(_ mode: LoopMode) {
    run.asUserCode { context.cancel?(context.info, realLoop, mode.string) }
  }
}

/// Everything that one run loop has to do, by mode.
final class LoopItems {
  struct Block {
    let block: UnsafeMutableRawPointer
    let modes: Set<LoopMode>
    let origin: Place
  }

  var commonModes: Set<LoopMode> = [.default]
  /// Oldest first.
  var blocks: [Block] = []
  private(set) var all: [LoopItem] = []

  var hasTimers: Bool { all.contains { $0 is LoopTimer } }

  func timer(_ address: UnsafeMutableRawPointer) -> LoopTimer? { self[address] as? LoopTimer }
  func source(_ address: UnsafeMutableRawPointer) -> LoopSource? { self[address] as? LoopSource }

  subscript(address: UnsafeMutableRawPointer) -> LoopItem? { all.first { $0.address == address } }

  func items<Item: LoopItem>(_ kind: Item.Type, in mode: LoopMode) -> [Item] {
    all.compactMap { $0 as? Item }.filter { covers($0.modes, mode) }
  }

  func contains(_ address: UnsafeMutableRawPointer, in mode: LoopMode) -> Bool {
    self[address].map { covers($0.modes, mode) } ?? false
  }

  /// Observers alone do not keep a loop running.
  func isEmpty(in mode: LoopMode) -> Bool {
    !all.contains { !($0 is LoopObserver) && covers($0.modes, mode) }
      && !blocks.contains { covers($0.modes, mode) }
  }

  func add(_ item: LoopItem, in mode: LoopMode) {
    if item.modes.isEmpty { all.append(item) }
    if item.modes.insert(mode).inserted { item.didJoin(mode) }
  }

  /// Takes the item out of `mode`, or out of every mode if that is `nil`.
  func remove(_ address: UnsafeMutableRawPointer, from mode: LoopMode?) {
    guard let item = self[address] else { return }
    let left: Set<LoopMode> = mode.map { item.modes.intersection([$0]) } ?? item.modes
    item.modes.subtract(left)
    if item.modes.isEmpty {
      all.removeAll { $0 === item }
      item.didLeaveLoop()
    }
    for mode in left { item.didLeave(mode) }
  }

  func removeAll() {
    let (items, dropped) = (all, blocks)
    (all, blocks) = ([], [])
    for item in items { item.didLeaveLoop() }
    for performed in dropped { stillwater_block_release(performed.block) }
  }

  func takeBlocks(in mode: LoopMode) -> [Block] {
    let taken = blocks.filter { covers($0.modes, mode) }
    blocks.removeAll { covers($0.modes, mode) }
    return taken
  }

  private func covers(_ modes: Set<LoopMode>, _ mode: LoopMode) -> Bool {
    modes.contains(mode) || (modes.contains(.common) && commonModes.contains(mode))
  }
}
