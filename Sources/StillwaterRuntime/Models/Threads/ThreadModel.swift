#if os(Linux)
  import CInterpose
  import Foundation
  import StillwaterKernel
  import Synchronization

  /// `Thread` and `pthread_create`.
  @available(Stillwater 1, *)
  final class ThreadModel: Model {
    private static let processCalls: Mutex<[UInt: Bool]> = Mutex([:])

    private unowned(unsafe) let run: Run
    /// Those that have not ended, by their `pthread_t`.
    private var threads: [UInt: SimulatedThread] = [:]
    /// Those that a step is waiting to join.
    private var awaited: Set<UInt> = []
    private var startedCount: Int = 0
    private var hasStartedProcessThread: Bool = false

    init(run: Run) {
      self.run = run
    }

    var stallAdvice: String? {
      guard run.hasBodyReturned, !threads.isEmpty else { return nil }
      return "A thread cannot be cancelled. Tell it to end, as its owner's `deinit` might."
    }

    /// Returns what `pthread_create` does.
    func start(_ request: StillwaterThreadRequest) -> Int32 {
      let handle: UnsafeMutablePointer<pthread_t> = request.thread.assumingMemoryBound(
        to: pthread_t.self)
      if run.scheduler.current?.startsProcessWork == true {
        hasStartedProcessThread = true
        return stillwater_start_process_thread(
          handle, request.attributes, request.start, request.context)
      }
      let origin: Place = .start(stillwater_calling_frames())
      guard !Self.servesProcess(request, startedAt: origin) else {
        if !run.scheduler.isStopped { run.stop(with: .escaped(.thread, place: .here)) }
        let attributes: UnsafePointer<pthread_attr_t>? = request.attributes?.assumingMemoryBound(
          to: pthread_attr_t.self)
        return pthread_create(handle, attributes, request.start, request.context)
      }
      let thread: SimulatedThread = SimulatedThread(
        request, number: startedCount + 1, origin: origin, in: run)
      let result: Int32 = thread.create(handle)
      guard result == 0 else { return result }
      startedCount += 1
      threads[thread.handle] = thread
      run.conditions.trail?.noteAllocation(at: thread.handle..<thread.handle + 1)
      Signals(in: run).point(hasEffect: false)
      return 0
    }

    /// Whether a thread has been started for the process since the last call.
    func takeProcessStarts() -> Bool {
      defer { hasStartedProcessThread = false }
      return hasStartedProcessThread
    }

    /// Returns false if `deadline` came first.
    func join(_ handle: UInt, until deadline: Int64) -> Bool {
      run.parking.yield()
      if let thread: SimulatedThread = threads[handle] {
        awaited.insert(handle)
        defer { awaited.remove(handle) }
        guard
          run.parking.wait(in: thread.joiners, until: deadline)
            || SystemRace(in: run).beatsTimeout(if: { threads[handle] !== thread })
        else { return false }
      }
      UnsafeRawPointer(bitPattern: handle).map(Signals(in: run).receive)
      return true
    }

    /// A thread whose joiner has been dropped would keep its stack for good.
    func runDidEnd() {
      for handle: UInt in awaited {
        withUnsafeBytes(of: handle) { _ = pthread_detach($0.load(as: pthread_t.self)) }
      }
    }

    func noteEnd(of thread: SimulatedThread) {
      threads[thread.handle] = nil
      run.modelIfUsed(RunLoopModel.self)?.forgetLoop(of: .thread(ObjectIdentifier(thread)))
      UnsafeRawPointer(bitPattern: thread.handle).map(Signals(in: run).send)
      thread.joiners.holder = nil
      run.scheduler.wakeAll(in: thread.joiners)
    }

    /// Whether the system is starting the thread for itself. Such a thread waits for the outside world,
    /// and later tests need it.
    private static func servesProcess(_ request: StillwaterThreadRequest, startedAt place: Place)
      -> Bool
    {
      let start: UInt = unsafeBitCast(request.start, to: UInt.self)
      guard Toolchain.isInFoundation(start) else {
        return Toolchain.image(holding: start)?.isUsers != true
      }
      return processCalls.withLock { known in
        place.addresses.filter(Toolchain.isInFoundation).contains { address in
          let answer: Bool = known[address] ?? isSystemUse(SymbolTable.name(at: address) ?? "")
          known[address] = answer
          return answer
        }
      }
    }

    private static func isSystemUse(_ function: String) -> Bool {
      function.hasPrefix("$s10Foundation7Process") || function.contains("CFSocket")
        || function.contains("CFStream")
    }
  }
#endif
