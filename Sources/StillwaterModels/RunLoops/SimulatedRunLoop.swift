import CInterpose
internal import CoreFoundation
import StillwaterKernel
import StillwaterRuntime

/// One run loop, as the calls on it see it. A `LoopRun` does the running.
///
/// The main one is always running, as in an app: while no code is waiting in it, whatever it has to
/// do is a step on the main lane.
final class SimulatedRunLoop {
  /// The real loop that is its name.
  var real: UnsafeMutableRawPointer
  let owner: ThreadIdentity
  let boot: Boot?
  let items: LoopItems = LoopItems()
  /// Innermost last.
  var runs: [LoopRun] = []
  let sleeper: WaitList
  private let emptyPolls: EmptyPolls = EmptyPolls()

  private let run: RunHandle
  private var xctestWaits: [XCTestWait] = []
  /// The work that is the main thread's own code, and so is in no block of the main queue.
  private var ownCode: [ObjectIdentifier] = []
  private var isRoundPosted: Bool = false

  init(_ real: UnsafeMutableRawPointer, for owner: ThreadIdentity, in run: RunHandle) {
    (self.real, self.owner, self.run, boot) = (real, owner, run, run.boot)
    sleeper = run.makeWaitList(named: .text("its run loop"))
  }

  var isWaiting: Bool { sleeper.first != nil }
  var currentMode: LoopMode? { runs.last?.mode }

  var neverRan: [Party] {
    items.dueTimers().map { Party(name: "a Timer", state: "never fired", place: $0.origin) }
      + items.blocks.map { Party(name: "a run loop's block", state: "never ran", place: $0.origin) }
  }

  // MARK: - Items

  func add(_ address: UnsafeMutableRawPointer, as kind: StillwaterLoopItem, in mode: LoopMode) {
    if let known = items[address] {
      items.add(known, in: mode)
    } else if let item = makeItem(address, as: kind) {
      items.add(item, in: mode)
      (item as? LoopTimer)?.reschedule()
    }
    run.announce(.send(.resource(sleeper.id)))
    if kind != .timer && !isWaiting { postRound() }
    run.offerPoint()
  }

  /// For real this wakes no loop, but the main one and XCTest's are never asleep for long.
  func perform(_ block: UnsafeMutableRawPointer, in modes: Set<LoopMode>) {
    let origin: Place = .queued(stillwater_calling_frames())
    items.blocks.append(
      LoopItems.Block(block: stillwater_block_copy(block), modes: modes, origin: origin))
    if owner == .main || runs.last?.xctestWait != nil { return wakeUp() }
    run.announce(.send(.resource(sleeper.id)))
    run.offerPoint()
  }

  func reschedule(_ timer: UnsafeMutableRawPointer) {
    items.timer(timer)?.reschedule()
    run.offerPoint()
  }

  func nextFireDate(in mode: LoopMode) -> Double? {
    items.items(LoopTimer.self, in: mode).map(\.deadline).min().map {
      run.epoch.absoluteTime(of: min($0, VirtualClock.endOfTime))
    }
  }

  func handBackProcessWork() {
    for timer in items.timers where timer.belongsToProcess {
      if owner == .main { timer.handBackToMainLoop() }
      items.remove(timer.address, from: nil)
    }
  }

  // MARK: - Waking

  func wakeUp() {
    run.announce(.send(.resource(sleeper.id)))
    runs.last?.isWoken = true
    noteTimerIsDue()
    run.offerPoint()
  }

  func stop() {
    for wait in xctestWaits { wait.isStopped = true }
    guard let innermost = runs.last else {
      run.announce(.send(.resource(sleeper.id)))
      return run.announce(.effect)
    }
    innermost.isStopped = true
    wakeUp()
  }

  func noteTimerIsDue() {
    if isWaiting { run.wakeAll(in: sleeper) } else { postRound() }
  }

  // MARK: - Running

  func begin(_ wait: XCTestWait) {
    xctestWaits.removeAll(where: \.hasEnded)
    wait.depth = runs.count
    xctestWaits.append(wait)
  }

  /// `RunLoop` asks this before it runs a loop, and returns at once if it holds.
  func isFinished(in mode: LoopMode) -> Bool {
    guard isEmpty(in: mode), xctestWait == nil else { return false }
    emptyPolls.pause(in: run)
    return true
  }

  func run(in mode: LoopMode, for seconds: Double, returnsAfterSource: Bool) -> CFRunLoopRunResult {
    let now = run.now
    let wait = xctestWait
    let deadline = wait?.deadline ?? VirtualClock.instant(seconds: seconds, after: now)
    guard wait != nil || !isEmpty(in: mode), mode != .common, run.caller != nil else {
      emptyPolls.pause(in: run)
      return .finished
    }
    let result = LoopRun(of: self, in: mode, for: wait, run: run)
      .perform(until: deadline, returnsAfterSource: returnsAfterSource)
    if hasWork { postRound() }
    guard deadline <= now, result == .timedOut else { return result }
    if wait != nil || seconds > 0 {
      // By rounding, the caller's own sum has a moment left. Its next look at the clock must have none.
      stillwater_set_lead(2_000)
    } else {
      emptyPolls.pause(in: run)
    }
    return result
  }

  func isEmpty(in mode: LoopMode) -> Bool {
    items.isEmpty(in: mode) && !servesMainQueue(in: mode)
  }

  /// Dispatch does not let a block of the main queue run others of that queue.
  func servesMainQueue(in mode: LoopMode) -> Bool {
    guard let work = run.caller?.work else { return false }
    return ownCode.contains(ObjectIdentifier(work)) && items.commonModes.contains(mode)
      && run.caller?.lane?.kind == .main
  }

  func asOwnCode(_ body: () -> Void) {
    guard let work = run.caller?.work else { return body() }
    ownCode.append(ObjectIdentifier(work))
    body()
    if let index = ownCode.lastIndex(of: ObjectIdentifier(work)) {
      ownCode.remove(at: index)
    }
  }

  /// The wait that is running the loop, if the caller is XCTest.
  private var xctestWait: XCTestWait? {
    xctestWaits.last { $0.depth == runs.count && !$0.hasEnded }
  }

  private var hasWork: Bool {
    !items.blocks.isEmpty || !items.dueTimers().isEmpty
  }

  private func postRound() {
    guard owner == .main, !isRoundPosted else { return }
    isRoundPosted = true
    let due: LoopTimer? = items.dueTimers(in: .default).first
    let place: Place = due?.origin ?? items.blocks.first?.origin ?? .unknown
    let round = ClosureWork(name: "main run loop", place: place) { [self] in
      isRoundPosted = false
      asOwnCode { withoutCapture(LoopRun(of: self, in: .default, for: nil, run: run).goRound) }
    }
    let agent = run.acting(for: boot) { run.spawn(round, asGuest: due?.belongsToProcess == true) }
    run.post(agent, to: .begin(on: run.mainLane))
  }

  private func makeItem(_ address: UnsafeMutableRawPointer, as kind: StillwaterLoopItem)
    -> LoopItem?
  {
    func object<Object: AnyObject>() -> Object {
      Unmanaged.fromOpaque(address).takeUnretainedValue()
    }
    return switch kind {
    case .timer: CFRunLoopTimerIsValid(object()) ? LoopTimer(address, on: self, in: run) : nil
    case .observer:
      CFRunLoopObserverIsValid(object()) ? LoopObserver(address, on: self, in: run) : nil
    case .source: CFRunLoopSourceIsValid(object()) ? LoopSource(address, on: self, in: run) : nil
    }
  }
}
