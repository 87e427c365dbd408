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
  /// Counts the items of its loop in the order that they were added.
  fileprivate(set) var number: Int = 0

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
  /// The observers and sources, oldest first. A loop may have thousands of timers, so those are kept apart.
  private var others: [LoopItem] = []
  private var byAddress: [Address: LoopItem] = [:]
  private var addedCount: Int = 0
  /// How many timers there are with each set of modes.
  private var timerCounts: [Set<LoopMode>: Int] = [:]
  /// Every timer whose deadline has come, and maybe some that have fired or gone since.
  private var rung: [LoopTimer] = []

  /// Oldest first.
  var timers: [LoopTimer] {
    byAddress.values.compactMap { $0 as? LoopTimer }.sorted { $0.number < $1.number }
  }
  var hasTimers: Bool { !timerCounts.isEmpty }

  /// By deadline, and then oldest first. With no `mode`, those of any.
  func dueTimers(in mode: LoopMode? = nil) -> [LoopTimer] {
    rung.removeAll { timer in
      timer.isRung = !timer.modes.isEmpty && timer.deadline <= timer.run.now
      return !timer.isRung
    }
    return rung.filter { timer in timer.isDue && mode.map { covers(timer.modes, $0) } != false }
      .sorted { ($0.deadline, $0.number) < ($1.deadline, $1.number) }
  }

  func noteDeadline(of timer: LoopTimer) {
    if !exchange(&timer.isRung, with: true) { rung.append(timer) }
  }

  func timer(_ address: UnsafeMutableRawPointer) -> LoopTimer? { self[address] as? LoopTimer }
  func source(_ address: UnsafeMutableRawPointer) -> LoopSource? { self[address] as? LoopSource }

  subscript(address: UnsafeMutableRawPointer) -> LoopItem? { byAddress[Address(address)] }

  func items<Item: LoopItem>(_ kind: Item.Type, in mode: LoopMode) -> [Item] {
    (kind == LoopTimer.self ? timers : others).compactMap { $0 as? Item }.filter {
      covers($0.modes, mode)
    }
  }

  func contains(_ address: UnsafeMutableRawPointer, in mode: LoopMode) -> Bool {
    self[address].map { covers($0.modes, mode) } ?? false
  }

  /// Observers alone do not keep a loop running.
  func isEmpty(in mode: LoopMode) -> Bool {
    !others.contains { !($0 is LoopObserver) && covers($0.modes, mode) }
      && !timerCounts.keys.contains { covers($0, mode) }
      && !blocks.contains { covers($0.modes, mode) }
  }

  func add(_ item: LoopItem, in mode: LoopMode) {
    if item.modes.isEmpty {
      addedCount += 1
      (item.number, byAddress[Address(item.address)]) = (addedCount, item)
      if !(item is LoopTimer) { others.append(item) }
    }
    guard !item.modes.contains(mode) else { return }
    setModes(of: item, to: item.modes.union([mode]))
    item.didJoin(mode)
  }

  /// Takes the item out of `mode`, or out of every mode if that is `nil`.
  func remove(_ address: UnsafeMutableRawPointer, from mode: LoopMode?) {
    guard let item = self[address] else { return }
    let left: Set<LoopMode> = mode.map { item.modes.intersection([$0]) } ?? item.modes
    setModes(of: item, to: item.modes.subtracting(left))
    if item.modes.isEmpty {
      byAddress[Address(address)] = nil
      others.removeAll { $0 === item }
      if let timer = item as? LoopTimer, timer.isRung { rung.removeAll { $0 === timer } }
      item.didLeaveLoop()
    }
    for mode in left { item.didLeave(mode) }
  }

  func removeAll() {
    let (items, dropped) = (others + timers, blocks)
    (others, byAddress, timerCounts, rung, blocks) = ([], [:], [:], [], [])
    for item in items { item.didLeaveLoop() }
    for performed in dropped { stillwater_block_release(performed.block) }
  }

  func takeBlocks(in mode: LoopMode) -> [Block] {
    let taken = blocks.filter { covers($0.modes, mode) }
    blocks.removeAll { covers($0.modes, mode) }
    return taken
  }

  private func setModes(of item: LoopItem, to modes: Set<LoopMode>) {
    for (key, change) in [(item.modes, -1), (modes, 1)] where item is LoopTimer && !key.isEmpty {
      let count = timerCounts[key, default: 0] + change
      timerCounts[key] = count == 0 ? nil : count
    }
    item.modes = modes
  }

  private func covers(_ modes: Set<LoopMode>, _ mode: LoopMode) -> Bool {
    modes.contains(mode) || (modes.contains(.common) && commonModes.contains(mode))
  }
}
