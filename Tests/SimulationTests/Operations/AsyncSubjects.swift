import Stillwater

// Each subject is correct unless it `isBroken`.

actor Wallet {
  struct Overdrawn: Error {}

  let isBroken: Bool
  var balance = 2

  init(isBroken: Bool) { self.isBroken = isBroken }

  func deposit(_ amount: Int) { balance += amount }

  func withdraw(_ amount: Int) async throws {
    if !isBroken { await Task.yield() }
    guard balance >= amount else { throw Overdrawn() }
    if isBroken { await Task.yield() }
    balance -= amount
  }
}

actor TokenRefresher {
  let isBroken: Bool
  private var refresh: Task<Int, Never>?
  private var current: Int?
  private var issuedCount = 0

  init(isBroken: Bool) { self.isBroken = isBroken }

  func token() async -> Int {
    if let current { return current }
    let task =
      refresh
      ?? Task { [number = issue()] in
        try? await Simulation.current.clock.sleep(for: .seconds(1))
        return number
      }
    refresh = task
    let token = await task.value
    // A refresh that has been invalidated meanwhile must not become the current one.
    if isBroken || refresh == task { (current, refresh) = (token, nil) }
    return token
  }

  func invalidate() { (current, refresh) = (nil, nil) }

  private func issue() -> Int {
    issuedCount += 1
    return issuedCount
  }
}

actor AsyncSemaphore {
  let isBroken: Bool
  private var permits = 0
  private var waiters: [CheckedContinuation<Void, Never>] = []

  init(isBroken: Bool) { self.isBroken = isBroken }

  func wait() async {
    guard permits == 0 else {
      permits -= 1
      return
    }
    if isBroken { await Task.yield() }
    await withCheckedContinuation { waiters.append($0) }
  }

  func signal() {
    if waiters.isEmpty { permits += 1 } else { waiters.removeFirst().resume() }
  }
}

/// A send waits for its receive, so no two such calls can ever be made one after the other.
actor Rendezvous {
  let isBroken: Bool
  private var senders: [(value: Int, sender: CheckedContinuation<Void, Never>)] = []
  private var receivers: [CheckedContinuation<Int, Never>] = []

  init(isBroken: Bool) { self.isBroken = isBroken }

  func send(_ value: Int) async {
    guard receivers.isEmpty else { return receivers.removeFirst().resume(returning: value) }
    await withCheckedContinuation { senders.append((value, $0)) }
  }

  func receive() async -> Int {
    guard let value = senders.first?.value else {
      return await withCheckedContinuation { receivers.append($0) }
    }
    if isBroken { await Task.yield() }
    if !senders.isEmpty { senders.removeFirst().sender.resume() }
    return value
  }
}

@MainActor final class LikesModel {
  let isBroken: Bool
  private(set) var count = 0

  init(isBroken: Bool) { self.isBroken = isBroken }

  func like() async {
    let before = count
    await Task.yield()
    count = (isBroken ? before : count) + 1
  }
}
