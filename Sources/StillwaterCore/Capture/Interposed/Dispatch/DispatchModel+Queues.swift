#if INTERPOSED
  import CInterpose

  // The ways in which a block gets onto a queue.
  extension DispatchModel {
    func async(
      _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, isBarrier: Bool,
      group: UnsafeMutableRawPointer?
    ) {
      let lane: Lane = lane(of: queue)
      let step: BlockStep = BlockStep(
        in: run, block: block, group: group, mayBeLeftOver: lane.isSuspended)
      if isBarrier { step.isBarrier = true }
      run.postBlock(step, on: lane)
    }

    func async(
      _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, at time: UInt64
    ) {
      let deadline: Int64 = run.instant(of: time)
      // Dispatch drops a block that is due at no time.
      guard deadline <= Run.endOfTime else { return }
      run.postBlock(BlockStep(in: run, block: block), on: lane(of: queue), at: deadline)
    }

    func notify(
      _ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer,
      when group: UnsafeMutableRawPointer
    ) {
      let step: BlockStep = BlockStep(in: run, block: block)
      step.lane = lane(of: queue)
      groups.notify(step, when: group)
    }

    func sync(_ block: UnsafeMutableRawPointer, on queue: UnsafeMutableRawPointer, isBarrier: Bool)
    {
      guard let caller: Step = run.currentStep else { return stillwater_block_call(block) }
      let lane: Lane = lane(of: queue)
      if !belongsToSystem(queue) { run.offerTurn() }

      let call: SyncCall = SyncCall(for: caller, block: block)
      call.lane = lane
      call.isBarrier = isBarrier || stillwater_work_item_is_barrier(block)
      run.post(call)
      if call.isReady { run.ready.remove(call) } else { run.park(call) }

      let outer: Lane? = run.currentLane
      if let outer { run.outerLanes.append(outer) }
      run.currentLane = lane
      run.performHoldingRealCounterpart(call, on: lane)
      run.currentLane = outer
      if outer != nil { run.outerLanes.removeLast() }
      lane.release()
      run.returnToUserCode()
    }

    func concurrentPerform(_ block: UnsafeMutableRawPointer, iterations: Int) {
      guard iterations > 0, let caller: Step = run.currentStep else { return }
      let loop: ConcurrentLoop = ConcurrentLoop(for: caller, block: block, count: iterations)
      loop.start()
      run.park(loop)
    }
  }

  /// A block that was submitted to a queue.
  final class BlockStep: Step {
    private let block: UnsafeMutableRawPointer
    private let group: UnsafeMutableRawPointer?
    private let origin: StillwaterFrames

    /// A block that may well be left over is worth the cost of finding exactly who queued it.
    init(
      in run: Run, block: UnsafeMutableRawPointer, group: UnsafeMutableRawPointer? = nil,
      mayBeLeftOver: Bool = true
    ) {
      let isExact: Bool = mayBeLeftOver || run.isTracing
      origin = isExact ? stillwater_calling_frames() : stillwater_nearest_frames()
      self.block = stillwater_block_copy(block)
      self.group = group
      if let group {
        stillwater_object_retain(group)
        stillwater_group_enter(group)
      }
      super.init(in: run)
      isBarrier = stillwater_work_item_is_barrier(block)
    }

    override func perform() {
      stillwater_block_call(block)
      stillwater_block_release(block)
      guard let group else { return }
      stillwater_group_leave(group)
      stillwater_object_release(group)
    }

    /// A cancelled work item still counts if something waits for it to be done with.
    override var isLiveTimer: Bool {
      guard stillwater_work_item_is_cancelled(block),
        let group: UnsafeMutableRawPointer = stillwater_work_item_group(block)
      else { return true }
      return run.dispatchModel?.groups.isAwaited(group) ?? false
    }

    /// Releasing the block may run the user's code, so it takes a step.
    override func discard() {
      run.post(
        ClosureStep(in: run, name: nil, place: .unknown) { [block] in
          stillwater_block_release(block)
        })
    }

    override var name: String? { "block on \(lane?.name ?? "a queue")" }
    override var place: Place { .queued(origin) }
  }

  /// A call of `sync`: first a claim on the queue, then the block, on the caller's own thread.
  private final class SyncCall: Waiter {
    private let block: UnsafeMutableRawPointer

    init(for caller: Step, block: UnsafeMutableRawPointer) {
      self.block = block
      super.init(for: caller, reason: .queue)
    }

    override func perform() {
      stillwater_block_call(block)
    }
  }

  /// A call of `concurrentPerform`. Each iteration is a step, and a few are on offer at a time.
  private final class ConcurrentLoop: Waiter {
    private static let width: Int = 16

    private let block: UnsafeMutableRawPointer
    private let count: Int
    private let origin: Place = .here
    private var startedCount: Int = 0
    private var finishedCount: Int = 0

    init(for caller: Step, block: UnsafeMutableRawPointer, count: Int) {
      self.block = block
      self.count = count
      super.init(for: caller, reason: .iterations)
    }

    func start() {
      while startedCount < min(count, finishedCount + Self.width) {
        let index: Int = startedCount
        startedCount += 1
        run.post(
          ClosureStep(in: run, name: "iteration \(index)", place: origin) { [self] in
            stillwater_block_call_with_index(block, index)
            finishedCount += 1
            if finishedCount == count { wake() } else { start() }
          })
      }
    }
  }
#endif
