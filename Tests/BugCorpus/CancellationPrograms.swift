import Stillwater
import Synchronization

// Continuations and cancellation.
let cancellationPrograms: [Program] = [
  Program("cancel before registration", fails: .deadlock) { sim, isFixed in
    let gate = Gate(remembersCancellation: isFixed)
    let waiter = Task { await gate.wait() }
    await Task.yield()
    waiter.cancel()
    await waiter.value
  },
  Program("lost permit") { sim, isFixed in
    let semaphore = Semaphore(returnsPermit: isFixed)
    let worker = Task {
      try await semaphore.acquire()
      await semaphore.release()
    }
    sim.cancelAnywhere(worker)
    _ = await worker.result
    try require(await semaphore.permits == 1, "a permit was lost")
  },
  Program("double completion") { _, isFixed in
    let connection = Connection(forgetsCompleted: isFixed)
    let request = Task { await connection.request() }
    await Task.yield()
    await connection.disconnect()
    await request.value
    try require(await connection.completions <= 1, "a request was completed twice")
  },
  Program("lost result") { sim, isFixed in
    let saved = Saved()
    let task = Task { try await withHeartbeat(sim.clock, keepsResult: isFixed, work: saved.save) }
    sim.cancelAnywhere(task)
    let result = try? await task.value
    try require(result == 7 || !saved.didSave.load(ordering: .relaxed), "a result was dropped")
  },
]

private final class Gate: Sendable {
  private let remembersCancellation: Bool
  private let state = Mutex<(waiter: UnsafeContinuation<Void, Never>?, isCancelled: Bool)>(
    (nil, false))

  init(remembersCancellation: Bool) { self.remembersCancellation = remembersCancellation }

  func wait() async {
    await withTaskCancellationHandler {
      await withUnsafeContinuation { continuation in
        let isCancelled = state.withLock {
          if !$0.isCancelled { $0.waiter = continuation }
          return $0.isCancelled
        }
        if isCancelled && remembersCancellation { continuation.resume() }
      }
    } onCancel: {
      let waiter = state.withLock {
        $0.isCancelled = true
        return $0.waiter.take()
      }
      waiter?.resume()
    }
  }
}

private actor Semaphore {
  private let returnsPermit: Bool
  private(set) var permits = 1

  init(returnsPermit: Bool) { self.returnsPermit = returnsPermit }

  func acquire() async throws {
    try Task.checkCancellation()
    permits -= 1
    await Task.yield()
    guard Task.isCancelled else { return }
    if returnsPermit { permits += 1 }
    throw CancellationError()
  }

  func release() { permits += 1 }
}

/// Counts completions, since resuming a real continuation twice would end the process.
private actor Connection {
  private let forgetsCompleted: Bool
  private var isOpen = true
  private var isPending = false
  private(set) var completions = 0

  init(forgetsCompleted: Bool) { self.forgetsCompleted = forgetsCompleted }

  func request() async {
    guard isOpen else { return }
    isPending = true
    await Task.yield()  // The send, which fails if the connection has closed.
    if !isOpen && (isPending || !forgetsCompleted) { complete() }
  }

  func disconnect() {
    isOpen = false
    if isPending { complete() }
  }

  private func complete() {
    isPending = false
    completions += 1
  }
}

private final class Saved: Sendable {
  let didSave = Atomic(false)

  @Sendable func save() async -> Int {
    await Task.yield()
    didSave.store(true, ordering: .relaxed)
    return 7
  }
}

private func withHeartbeat(
  _ clock: some Clock<Duration>, keepsResult: Bool, work: @escaping @Sendable () async -> Int
) async throws -> Int? {
  try await withThrowingTaskGroup(of: Int?.self) { group in
    group.addTask { await work() }
    group.addTask {
      do {
        try await clock.sleep(for: .seconds(60))
      } catch  where keepsResult {}
      return nil
    }
    defer { group.cancelAll() }
    for try await case let result? in group { return result }
    return nil
  }
}
