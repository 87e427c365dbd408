import CInterpose
internal import CoreFoundation
import StillwaterKernel
import StillwaterRuntime

/// One call that runs a run loop. It does things in the order that Core Foundation does.
final class LoopRun {
  let mode: LoopMode
  let xctestWait: XCTestWait?
  var isStopped: Bool = false
  var isWoken: Bool = false

  private let loop: SimulatedRunLoop
  private let run: RunHandle

  init(of loop: SimulatedRunLoop, in mode: LoopMode, for xctestWait: XCTestWait?, run: RunHandle) {
    (self.loop, self.mode, self.xctestWait, self.run) = (loop, mode, xctestWait, run)
  }

  func perform(until deadline: Int64, returnsAfterSource: Bool) -> CFRunLoopRunResult {
    loop.runs.append(self)
    defer { loop.runs.removeAll { $0 === self } }
    notify(.entry)
    defer { notify(.exit) }
    let isPoll = deadline <= run.now
    while true {
      isWoken = false
      var hasHandledSource = performReadyWork(stopsAfterSource: returnsAfterSource)
      if isPoll || hasHandledSource {
        run.yield()
      } else {
        notify(.beforeWaiting)
        sleep(until: deadline)
        notify(.afterWaiting)
      }
      if serveMainQueue() { hasHandledSource = true }
      fireDueTimers()
      performBlocks()

      if hasHandledSource && returnsAfterSource { return .handledSource }
      if deadline <= run.now { return .timedOut }
      if isStopped || xctestWait?.isStopped == true {
        xctestWait?.isStopped = false
        return .stopped
      }
      if loop.isEmpty(in: mode) && xctestWait == nil { return .finished }
    }
  }

  /// Goes round once and up to the next sleep, for the main loop that is always running.
  func goRound() {
    loop.runs.append(self)
    fireDueTimers()
    _ = performReadyWork(stopsAfterSource: false)
    notify(.beforeWaiting)
    loop.runs.removeAll { $0 === self }
    // What was to stop this round was meant for the run that it is part of.
    if isStopped { loop.runs.last?.isStopped = true }
  }

  /// Returns whether a source was among it.
  private func performReadyWork(stopsAfterSource: Bool) -> Bool {
    run.announce(.receive(.resource(loop.sleeper.id)))
    notify(.beforeTimers)
    notify(.beforeSources)
    performBlocks()
    let sources = loop.items.items(LoopSource.self, in: mode).filter(\.isSignalled)
      .sorted { $0.order < $1.order }
    for source in sources.prefix(stopsAfterSource ? 1 : .max) { source.perform() }
    if !sources.isEmpty { performBlocks() }
    return !sources.isEmpty
  }

  private func sleep(until deadline: Int64) {
    defer { run.announce(.receive(.resource(loop.sleeper.id))) }
    let servesMainQueue = loop.servesMainQueue(in: mode)
    let hasWork =
      isWoken || isStopped || xctestWait?.isStopped == true
      || (servesMainQueue && run.mainLane.hasWaiting)
      || !loop.items.dueTimers(in: mode).isEmpty
    guard !hasWork else { return run.yield() }
    if servesMainQueue {
      run.mainLane.onQueue = { [self] in run.wakeAll(in: loop.sleeper) }
    }
    _ = run.wait(in: loop.sleeper, until: deadline)
    if servesMainQueue { run.mainLane.onQueue = nil }
  }

  /// Returns whether the queue had anything.
  private func serveMainQueue() -> Bool {
    guard loop.servesMainQueue(in: mode), run.mainLane.hasWaiting else { return false }
    run.lendMainLane()
    return true
  }

  private func fireDueTimers() {
    for timer in loop.items.dueTimers(in: mode) where timer.isDue && !timer.modes.isEmpty {
      timer.fire()
    }
  }

  private func performBlocks() {
    for performed in loop.items.takeBlocks(in: mode) {
      run.announce(.receive(.resource(loop.sleeper.id)))
      run.asUserCode {
        stillwater_block_call(performed.block)
        stillwater_block_release(performed.block)
      }
    }
  }

  private func notify(_ activity: CFRunLoopActivity) {
    let observers = loop.items.items(LoopObserver.self, in: mode)
    for observer in observers.sorted(by: { $0.order < $1.order }) where !observer.modes.isEmpty {
      observer.notify(of: activity)
    }
  }
}
