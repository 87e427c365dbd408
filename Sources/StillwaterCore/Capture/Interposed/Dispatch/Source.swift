#if INTERPOSED
  import CInterpose

  /// The timer and data sources that a run has made.
  final class Sources {
    private unowned(unsafe) let run: Run
    private var sources: [UnsafeMutableRawPointer: Source] = [:]

    init(run: Run) {
      self.run = run
    }

    subscript(source: UnsafeMutableRawPointer) -> Source? {
      get { sources[source] }
      set { sources[source] = newValue }
    }

    func setTimer(of source: UnsafeMutableRawPointer, start: UInt64, interval: UInt64) -> Bool {
      if let source: Source = sources[source] {
        source.setTimer(start: run.instant(of: start), interval: Int64(clamping: interval))
      } else {
        run.stop(with: .escaped(.olderSource, place: .here))
      }
      return true
    }

    /// The last reference to an object is going. A source stops, without its cancel handler.
    func forget(_ object: UnsafeMutableRawPointer) {
      sources.removeValue(forKey: object)?.stop()
    }
  }

  extension DispatchModel {
    func addSource(_ source: UnsafeMutableRawPointer, kind: StillwaterSourceKind) {
      guard kind != .inputOutput else {
        return run.stop(with: .escaped(.inputOutput, place: .here))
      }
      sources[source] = Source(source, kind: kind, in: run)
    }
  }

  /// A timer or data source. The real one is activated and cancelled, but never gets a timer or a
  /// handler, so it does nothing.
  final class Source {
    private unowned(unsafe) let run: Run
    private let real: UnsafeMutableRawPointer
    private let kind: StillwaterSourceKind
    private var origin: Place = .queued(stillwater_calling_frames())
    private var handlers: [StillwaterHandler: UnsafeMutableRawPointer] = [:]
    private var sleepHandler: StillwaterFunction?
    /// Set while the source is active and not suspended.
    private var lane: Lane?
    private var nextFiring: Int64 = Int64.max
    private var interval: Int64 = Int64.max
    private var timer: Step?
    private var pendingData: UInt = 0
    private var isEventQueued: Bool = false
    private var isCancelled: Bool = false
    /// What the event handler reads as the source's `data`.
    private(set) var data: UInt = 0

    init(_ real: UnsafeMutableRawPointer, kind: StillwaterSourceKind, in run: Run) {
      self.real = real
      self.kind = kind
      self.run = run
    }

    func setHandler(_ block: UnsafeMutableRawPointer?, for kind: StillwaterHandler) {
      release(handlers[kind])
      handlers[kind] = block.map(stillwater_block_copy)
    }

    /// Only the concurrency runtime gives a timer a C function: for a sleep with a tolerance.
    func setSleepHandler(_ function: StillwaterFunction) {
      sleepHandler = function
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
      case .add: pendingData &+= value
      case .or: pendingData |= value
      case .replace, .timer, .inputOutput: pendingData = value
      }
      queueEvent()
    }

    /// Catches up with the real source's state.
    func refresh(in model: DispatchModel) {
      if stillwater_source_is_cancelled(real) { isCancelled = true }
      let isRunning: Bool = !stillwater_object_is_suspended(real)
      if let sleepHandler { return isRunning ? startSleep(with: sleepHandler) : () }
      lane = isRunning ? stillwater_object_target(real).map(model.lane) : nil
      arm()
      guard lane != nil else { return }
      if isCancelled { return finishCancelling() }
      queueOnce(.registration)
      queueEvent()
    }

    func stop() {
      isCancelled = true
      arm()
      for block: UnsafeMutableRawPointer in handlers.values {
        release(block)
      }
      handlers = [:]
    }

    private func startSleep(with handler: StillwaterFunction) {
      guard let sleeper: TaskStep = TaskStep.current,
        let job: UnsafeMutableRawPointer = stillwater_object_context(real)
      else { return }
      SleepStep(of: sleeper, until: nextFiring, job: job, handler: handler).start()
    }

    private func arm() {
      timer?.isCancelled = true
      timer = nil
      guard let lane, !isCancelled, nextFiring <= Run.endOfTime else { return }
      let timer: SourceTimer = SourceTimer(in: run, place: origin) { [self] in fire() }
      timer.label = "timer on \(lane.name)"
      self.timer = timer
      run.setTimer(timer, at: nextFiring)
    }

    private func fire() {
      // Firings that were missed while the source was suspended are counted, not repeated.
      let count: Int64 = (run.now - nextFiring) / interval + 1
      pendingData += UInt(count)
      nextFiring = interval > Run.endOfTime ? Int64.max : nextFiring + count * interval
      queueEvent()
      arm()
    }

    private func queueEvent() {
      guard pendingData != 0, !isEventQueued, lane != nil else { return }
      isEventQueued = true
      post { [self] in
        // A source never runs its handler twice at once, even on a concurrent queue.
        defer {
          isEventQueued = false
          queueEvent()
          if isCancelled { finishCancelling() }
        }
        guard lane != nil, pendingData != 0 else { return }
        (data, pendingData) = (pendingData, 0)
        guard !isCancelled, let handler: UnsafeMutableRawPointer = handlers[.event] else { return }
        let block: UnsafeMutableRawPointer = stillwater_block_copy(handler)
        stillwater_block_call(block)
        stillwater_block_release(block)
      }
    }

    private func finishCancelling() {
      guard !isEventQueued else { return }
      queueOnce(.cancel)
      stop()
    }

    private func queueOnce(_ kind: StillwaterHandler) {
      guard lane != nil, let block: UnsafeMutableRawPointer = handlers.removeValue(forKey: kind)
      else { return }
      post {
        stillwater_block_call(block)
        stillwater_block_release(block)
      }
    }

    private func post(_ work: @escaping () -> Void) {
      guard let lane else { return }
      let name: String = "source on \(lane.name)"
      run.postBlock(ClosureStep(in: run, name: name, place: origin, work: work), on: lane)
    }

    /// Releasing a handler may run the user's code, which must be captured.
    private func release(_ block: UnsafeMutableRawPointer?) {
      guard let block else { return }
      run.withCapture { stillwater_block_release(block) }
    }
  }

  private final class SourceTimer: Step {
    private let origin: Place
    private let action: () -> Void
    var label: String?

    init(in run: Run, place: Place, action: @escaping () -> Void) {
      origin = place
      self.action = action
      super.init(in: run)
    }

    override func fire() {
      action()
    }

    override var name: String? { label }
    override var place: Place { origin }
  }
#endif
