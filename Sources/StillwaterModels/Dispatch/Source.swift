import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// A Dispatch source. The real one is activated and cancelled, but never gets a timer or a
/// handler, so it does nothing.
final class Source {
  let belongsToProcess: Bool
  /// The life of the host that has made it, whoever brings its events about.
  let boot: Boot?
  let handle: UInt
  private(set) var hasBeenActivated: Bool = false

  private let run: RunHandle
  private let real: UnsafeMutableRawPointer
  private let kind: StillwaterSourceKind
  private let watch: DescriptorWatch?
  private var origin: Place
  private var handlers: [StillwaterHandler: UnsafeMutableRawPointer] = [:]
  /// Set while the source is active and not suspended.
  private(set) var lane: Lane?
  private var nextFiring: Int64 = VirtualClock.never
  private var interval: Int64 = Int64.max
  private var timer: SourceTimer?
  private var pendingData: UInt = 0
  /// A source never runs two of its handlers at once, even on a concurrent queue.
  private var isHandlerUnderWay: Bool = false
  private var isCancelled: Bool = false
  /// What the event handler reads as the source's `data`.
  private(set) var data: UInt = 0

  init(
    _ real: UnsafeMutableRawPointer, kind: StillwaterSourceKind, handle: UInt,
    watching watch: DescriptorWatch?, in run: RunHandle
  ) {
    (self.handle, self.watch) = (handle, watch)
    (self.real, self.kind, self.run) = (real, kind, run)
    (belongsToProcess, boot) = (run.process.ownsCallersWork, run.boot)
    origin = .queued(stillwater_calling_frames())
    watch?.onChange { [weak self] in
      self?.queueEvent()
      return self?.isCancelled == false && self?.boot?.hasCrashed != true
    }
  }

  func setHandler(_ block: UnsafeMutableRawPointer?, for kind: StillwaterHandler) {
    release(handlers[kind])
    handlers[kind] = block.map(stillwater_block_copy)
  }

  func setTimer(start: Int64, interval: Int64) {
    origin = .queued(stillwater_calling_frames())
    nextFiring = max(start, run.now)
    self.interval = max(interval, 1)
    pendingData = 0
    arm()
  }

  func merge(_ value: UInt) {
    switch kind {
    case .add, .signal: pendingData &+= value
    case .or: pendingData |= value
    case .replace, .timer, .read, .write, .other: pendingData = value
    }
    queueEvent()
  }

  /// Catches up with the real source's state.
  func refresh() {
    if stillwater_source_is_cancelled(real) { isCancelled = true }
    let isRunning = !stillwater_object_is_suspended(real)
    if isRunning { hasBeenActivated = true }
    lane = isRunning ? stillwater_object_target(real).map(run.model(QueueModel.self).lane) : nil
    arm()
    guard lane != nil else { return }
    if isCancelled { return finishCancelling() }
    queueRegistration()
    queueEvent()
  }

  func stop() {
    isCancelled = true
    arm()
    for block in handlers.values {
      release(block)
    }
    handlers = [:]
  }

  /// Gives the real source the handlers and the timer, for it to go on by itself.
  func handBack() {
    guard !isCancelled else { return }
    stillwater_source_set_handlers(real, handlers[.event], handlers[.cancel])
    if nextFiring <= VirtualClock.endOfTime {
      stillwater_source_set_timer(real, max(0, nextFiring - run.now), interval)
    }
    stop()
  }

  private func arm() {
    timer.take()?.isLive = false
    guard let lane, !isCancelled, nextFiring <= VirtualClock.endOfTime else { return }
    let timer = SourceTimer(on: lane, place: origin) { [self] timer, isAlone in
      // Blocks that were set before it, for the same instant, go first.
      SystemRace(in: run).fireTimer(
        timer, isAlone: isAlone, isLate: lane.hasDueBlocks, forProcess: belongsToProcess
      ) { [self] in if timer.isLive { fire() } }
    }
    self.timer = timer
    run.acting(for: boot) { run.setTimer(timer, at: nextFiring) }
  }

  private func fire() {
    // Firings that were missed while the source was suspended are counted, not repeated.
    let count: Int64 = (run.now - nextFiring) / interval + 1
    pendingData += UInt(count)
    nextFiring =
      interval > VirtualClock.endOfTime ? VirtualClock.never : nextFiring + count * interval
    queueEvent()
    arm()
  }

  private var hasEvent: Bool { watch.map { !isCancelled && $0.isReady } ?? (pendingData != 0) }

  private func takeEvent() -> Bool {
    var isTaken = false
    withoutCapture {
      guard hasEvent else { return }
      (data, pendingData, isTaken) = (watch?.takeEvent() ?? pendingData, 0, true)
    }
    return isTaken
  }

  private func queueEvent() {
    guard !isHandlerUnderWay, lane != nil, hasEvent else { return }
    isHandlerUnderWay = true
    post { [self] in
      defer { endHandler() }
      guard lane != nil, takeEvent(), !isCancelled, let handler = handlers[.event] else { return }
      let block = stillwater_block_copy(handler)
      stillwater_block_call(block)
      stillwater_block_release(block)
    }
  }

  private func queueRegistration() {
    guard handlers[.registration] != nil, lane?.chain.contains(where: \.kind.isSerial) == false
    else { return queueOnce(.registration) }
    isHandlerUnderWay = true
    queueOnce(.registration, then: endHandler)
  }

  private func endHandler() {
    isHandlerUnderWay = false
    if watch == nil { queueEvent() } else { withoutCapture(queueEvent) }
    if isCancelled { finishCancelling() }
  }

  private func finishCancelling() {
    guard !isHandlerUnderWay else { return }
    queueOnce(.cancel)
    stop()
  }

  private func queueOnce(_ kind: StillwaterHandler, then next: @escaping () -> Void = {}) {
    guard lane != nil, let block = handlers.removeValue(forKey: kind) else { return }
    post {
      stillwater_block_call(block)
      stillwater_block_release(block)
      next()
    }
  }

  private func post(_ work: @escaping () -> Void) {
    guard let lane, boot?.hasCrashed != true else { return }
    let event = ClosureWork(name: "source on \(lane.name)", place: origin, work)
    let agent = run.acting(for: boot) { run.spawn(event, asGuest: belongsToProcess) }
    run.postBlock(agent, to: .begin(on: lane))
  }

  /// Releasing a handler may run the user's code, which must be captured.
  private func release(_ block: UnsafeMutableRawPointer?) {
    guard let block else { return }
    run.asUserCode { stillwater_block_release(block) }
  }
}

/// The next firing of a timer source, which a report names if it is left over.
private final class SourceTimer: VirtualTimer, Reportable {
  var isLive: Bool = true
  let place: Place
  private let lane: Lane
  private let action: (SourceTimer, _ isAlone: Bool) -> Void

  init(on lane: Lane, place: Place, action: @escaping (SourceTimer, Bool) -> Void) {
    (self.lane, self.place, self.action) = (lane, place, action)
  }

  var name: String? { "timer on \(lane.name)" }

  func fire(inPlace: Bool) {
    action(self, inPlace)
  }
}
