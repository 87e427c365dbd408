import Foundation
import Synchronization

@globalActor actor Shared {
  static let shared = Shared()
}

/// Everything that one execution of a program uses.
final class World: @unchecked Sendable {
  /// What keeps the caller from running at once with others, and a variable that counts on it.
  final class Guard: @unchecked Sendable {
    private let check: @Sendable () -> Void
    private var uses = 0

    init(_ check: @escaping @Sendable () -> Void = {}) {
      self.check = check
    }

    func use() {
      check()
      uses += 1
    }
  }

  private actor Plain {}

  private actor OnQueue {
    let executor = QueueExecutor()
    nonisolated var unownedExecutor: UnownedSerialExecutor { executor.asUnownedSerialExecutor() }
  }

  let lock = NSLock()
  let mutex = Mutex(())
  let readWrite = UnsafeMutablePointer<pthread_rwlock_t>.allocate(capacity: 1)
  let (lockGuard, mutexGuard) = (Guard(), Guard())
  let preferred = PreferredExecutor()
  /// All that is not awaited by whoever started it.
  let pending = DispatchGroup()
  private let actors: [Action.Actor: (actor: any Actor, guard: Guard)]
  private let queues: [Action.Queue: (queue: DispatchQueue, guard: Guard?)]
  // An optimized `Mutex` is no point, and each mark must be one.
  private let marksLock = NSLock()
  private var marks: [String] = []

  init() {
    #if os(Linux)
      var options = pthread_rwlockattr_t()
      pthread_rwlockattr_init(&options)
      pthread_rwlockattr_setkind_np(&options, Int32(PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP))
      pthread_rwlock_init(readWrite, &options)
    #endif
    let all: [Action.Actor: any Actor] = [
      .plain: Plain(), .global: Shared.shared, .main: MainActor.shared, .ownExecutor: OnQueue(),
    ]
    actors = all.mapValues { actor in (actor, Guard { actor.preconditionIsolated() }) }
    let serial = DispatchQueue(label: "serial")
    let concurrent = DispatchQueue(label: "concurrent", attributes: .concurrent)
    let onSerial = Guard { dispatchPrecondition(condition: .onQueue(serial)) }
    queues = [
      .serial: (serial, onSerial),
      .firstOnSerial: (DispatchQueue(label: "first", target: serial), onSerial),
      .secondOnSerial: (DispatchQueue(label: "second", target: serial), onSerial),
      .concurrent: (concurrent, nil), .barrier: (concurrent, Guard()),
      .global: (.global(), nil), .main: (.main, actors[.main]?.guard),
    ]
  }

  deinit { readWrite.deallocate() }

  subscript(actor: Action.Actor) -> (actor: any Actor, guard: Guard) { actors[actor]! }
  subscript(queue: Action.Queue) -> (queue: DispatchQueue, guard: Guard?) { queues[queue]! }

  var outcome: String { marksLock.withLock { marks.joined(separator: " ") } }

  func mark(_ text: String, under guard: Guard?) {
    `guard`?.use()
    marksLock.withLock { marks.append(text) }
  }
}

private final class QueueExecutor: SerialExecutor {
  private let queue = DispatchQueue(label: "actor")

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.async { job.runSynchronously(on: self.asUnownedSerialExecutor()) }
  }
}

final class PreferredExecutor: TaskExecutor {
  private let queue = DispatchQueue(label: "preferred")

  func enqueue(_ job: consuming ExecutorJob) {
    let job = UnownedJob(job)
    queue.async { job.runSynchronously(on: self.asUnownedTaskExecutor()) }
  }
}
