import Stillwater
import Synchronization

// Actors are re-entrant: state may change at every `await`.
let actorPrograms: [Program] = [
  Program("lost update") { _, isFixed in
    let counter = Counter()
    async let first: Void = increment(counter, atomically: isFixed)
    async let second: Void = increment(counter, atomically: isFixed)
    _ = await (first, second)
    try require(await counter.value == 2, "an update was lost")
  },
  Program("overdraft") { _, isFixed in
    let account = Account(checksAgain: isFixed)
    async let first: Void = account.withdraw(60)
    async let second: Void = account.withdraw(60)
    _ = await (first, second)
    try require(await account.balance >= 0, "the account is overdrawn")
  },
  Program("double refresh") { sim, isFixed in
    let tokens = TokenStore(clock: sim.clock, sharesRefresh: isFixed)
    async let first = tokens.validToken()
    async let second = tokens.validToken()
    _ = try await (first, second)
    try require(await tokens.refreshCount == 1, "the token was refreshed twice")
  },
  Program("stale response") { sim, isFixed in
    let model = await SearchModel(dropsStaleReplies: isFixed) { query in
      try await sim.clock.sleep(for: sim.choose(from: [.milliseconds(50), .seconds(1)]))
      return "results for \(query)"
    }
    await model.search("s")
    await sim.advance(by: .milliseconds(200))
    await model.search("sw")
    await sim.advance(by: .seconds(2))
    try require(await model.results == "results for sw", "an earlier reply won")
  },
  Program("refresh after sign-out") { _, isFixed in
    let session = Session(checksSignOut: isFixed)
    let refresh = Task { await session.refresh() }
    await Task.yield()
    await session.signOut()
    await refresh.value
    try require(await session.credentials == nil, "credentials came back")
  },
  Program("spin wait", fails: nil) { _, _ in
    let flag = Flag()
    await withTaskGroup { group in
      for _ in 0..<2 {
        group.addTask {
          while !flag.isSet.load(ordering: .acquiring) { await Task.yield() }
        }
      }
      group.addTask { flag.isSet.store(true, ordering: .releasing) }
    }
  },
]

private final class Flag: Sendable {
  let isSet = Atomic(false)
}

private actor Counter {
  private(set) var value = 0

  func set(_ value: Int) { self.value = value }
  func add(_ amount: Int) { value += amount }
}

private func increment(_ counter: Counter, atomically: Bool) async {
  if atomically { return await counter.add(1) }
  let value = await counter.value
  await counter.set(value + 1)
}

private actor Account {
  private let checksAgain: Bool
  private(set) var balance = 100

  init(checksAgain: Bool) { self.checksAgain = checksAgain }

  func withdraw(_ amount: Int) async {
    guard balance >= amount else { return }
    await Task.yield()  // The authorisation.
    if checksAgain && balance < amount { return }
    balance -= amount
  }
}

private actor TokenStore {
  private let clock: any Clock<Duration>
  private let sharesRefresh: Bool
  private var token: String?
  private var refreshing: Task<String, any Error>?
  private(set) var refreshCount = 0

  init(clock: any Clock<Duration>, sharesRefresh: Bool) {
    self.clock = clock
    self.sharesRefresh = sharesRefresh
  }

  func validToken() async throws -> String {
    if let token { return token }
    if sharesRefresh, let refreshing { return try await refreshing.value }
    let task = Task { try await refresh() }
    refreshing = task
    return try await task.value
  }

  private func refresh() async throws -> String {
    refreshCount += 1
    try await clock.sleep(for: .milliseconds(100))
    token = "fresh"
    return "fresh"
  }
}

@MainActor private final class SearchModel {
  private let dropsStaleReplies: Bool
  private let fetch: @Sendable (String) async throws -> String
  private var latestQuery = ""
  private(set) var results = ""

  init(dropsStaleReplies: Bool, fetch: @escaping @Sendable (String) async throws -> String) {
    self.dropsStaleReplies = dropsStaleReplies
    self.fetch = fetch
  }

  func search(_ query: String) {
    latestQuery = query
    Task {
      let reply = try await fetch(query)
      if dropsStaleReplies && query != latestQuery { return }
      results = reply
    }
  }
}

private actor Session {
  private let checksSignOut: Bool
  private(set) var credentials: String? = "old"

  init(checksSignOut: Bool) { self.checksSignOut = checksSignOut }

  func signOut() { credentials = nil }

  func refresh() async {
    guard let current = credentials else { return }
    await Task.yield()  // The request.
    if checksSignOut && credentials == nil { return }
    credentials = current + "+"
  }
}
