import Synchronization

// What the SCTBench ports have in place of threads, variables and mutexes. The originals can be
// preempted at every spawn and shared access, so each of these suspends.

final class Variable: Sendable {
  private let storage: Mutex<Int>

  init(_ value: Int = 0) { storage = Mutex(value) }

  func read() async -> Int {
    await Task.yield()
    return storage.withLock { $0 }
  }

  func write(_ value: Int) async {
    await Task.yield()
    storage.withLock { $0 = value }
  }

  func add(_ amount: Int) async {
    await write(read() + amount)
  }
}

final class AsyncLock: Sendable {
  private let state = Mutex<(isHeld: Bool, waiters: [UnsafeContinuation<Void, Never>])>((false, []))

  func holding<Value>(_ body: () async throws -> Value) async rethrows -> Value {
    await lock()
    defer { unlock() }
    return try await body()
  }

  private func lock() async {
    await Task.yield()
    await withUnsafeContinuation { continuation in
      let isFree = state.withLock { state in
        defer { state.isHeld = true }
        if state.isHeld { state.waiters.append(continuation) }
        return !state.isHeld
      }
      if isFree { continuation.resume() }
    }
  }

  private func unlock() {
    let next = state.withLock { state in
      state.isHeld = !state.waiters.isEmpty
      return state.isHeld ? state.waiters.removeFirst() : nil
    }
    next?.resume()
  }
}

typealias Job = @Sendable () async throws -> Void

func runTogether(_ jobs: [Job]) async throws {
  try await withThrowingTaskGroup { group in
    for job in jobs {
      group.addTask(operation: job)
      await Task.yield()
    }
    try await group.waitForAll()
  }
}
