import CInterpose
import Foundation
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch
import Synchronization

/// `Thread` and `pthread_create`.
final class ThreadModel: ModelBase, Model {
  /// Whose a new thread is.
  private enum Use {
    case users
    /// A library's own, which waits for the outside world. Later tests need it, so it is started.
    case system
    /// The one that Foundation starts before its first `Process`. It does nothing by itself, and the
    /// launch that follows is refused with the program's name.
    case processManager
    /// One of libcurl's, which would ask a name server.
    case lookup
  }

  private static let usesByCaller: Mutex<[UInt: Use]> = Mutex([:])

  /// Of each `Thread` that has been given one. Foundation passes that object to the function that it starts.
  var names: [UnsafeMutableRawPointer?: String] = [:]
  /// Those that have not ended, by their `pthread_t`.
  private var threads: [UInt: SimulatedThread] = [:]
  /// The threads that keep their stacks until they are joined, by their `pthread_t`.
  private var joinable: [UInt: (leftover: Leftover, origin: StableID)] = [:]
  private var startedCount: Int = 0

  var stallAdvice: String? {
    guard run.hasBodyReturned, !threads.isEmpty else { return nil }
    return "A thread cannot be cancelled. Tell it to end, as its owner's `deinit` might."
  }

  /// Returns what `pthread_create` does.
  func start(_ request: StillwaterThreadRequest) -> Int32 {
    let handle = request.thread.assumingMemoryBound(to: pthread_t.self)
    let origin: Place = .start(stillwater_calling_frames())
    let use = Self.use(of: request, startedAt: origin)
    if use == .processManager
      || run.process.ownsCallersWork && use != .lookup
    {
      return run.process.startThread(request)
    }
    guard use == .users else {
      run.report(.thread)
      let attributes = request.attributes?.assumingMemoryBound(to: pthread_attr_t.self)
      return use == .lookup
        ? EAGAIN : pthread_create(handle, attributes, request.start, request.context)
    }
    let thread = SimulatedThread(
      request, named: names.removeValue(forKey: request.context) ?? "thread \(startedCount + 1)",
      origin: origin, in: run)
    let result = thread.create(handle)
    guard result == 0 else {
      // Foundation's `Thread` drops this error, and the thread's work would never run.
      if result == EAGAIN { run.stop(with: .noThread(for: "the test", place: .here)) }
      return result
    }
    if thread.isJoinable {
      joinable[thread.handle] = (Leftover(joinable: thread.handle), origin.site)
    }
    startedCount += 1
    threads[thread.handle] = thread
    run.forgetObject(at: thread.handle)
    run.offerPoint()
    return 0
  }

  /// Returns false if `deadline` came first.
  func join(_ handle: UInt, until deadline: Int64) -> Bool {
    run.yield()
    if let thread = threads[handle] {
      guard
        run.wait(in: thread.joiners, until: deadline)
          || SystemRace(in: run).beatsTimeout(if: { threads[handle] !== thread })
      else { return false }
    }
    run.announce(.receive(.address(handle)))
    return true
  }

  func runDidEnd() {
    for (leftover, origin) in joinable.values { Leftovers.add(leftover, madeAt: origin, by: run) }
  }

  func noteEnd(of thread: SimulatedThread) {
    threads[thread.handle] = nil
    run.modelIfUsed(RunLoopModel.self)?.forgetLoop(of: .thread(ObjectIdentifier(thread)))
    run.announce(.send(.address(thread.handle)))
    thread.joiners.holder = nil
    run.wakeAll(in: thread.joiners)
  }

  private static func use(of request: StillwaterThreadRequest, startedAt place: Place) -> Use {
    let start = unsafeBitCast(request.start, to: UInt.self)
    guard Toolchain.isInFoundation(start) else {
      let image = Toolchain.image(ofCaller: start)
      return image?.isUsers == true
        ? .users : image?.name.hasPrefix("libcurl") == true ? .lookup : .system
    }
    return usesByCaller.withLock { known in
      for address in place.addresses.filter(Toolchain.isInFoundation) {
        let use = known[address] ?? use(inFoundation: SymbolTable.name(at: address) ?? "")
        known[address] = use
        if use != .users { return use }
      }
      return .users
    }
  }

  private static func use(inFoundation function: String) -> Use {
    if function.contains("CFSocket") || function.contains("CFStream") { return .system }
    return function.hasPrefix("$s10Foundation7Process") ? .processManager : .users
  }
}
