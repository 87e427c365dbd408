import Dispatch

// Ordinary code, as an app would have it. Nothing here knows about Stillwater.

actor Account {
  private(set) var balance: Int = 100

  /// Another withdrawal can get in while this one waits for its authorization.
  func withdraw(_ amount: Int) async {
    guard balance >= amount else { return }
    await authorize(amount)
    balance -= amount
  }

  func withdrawSafely(_ amount: Int) async {
    await authorize(amount)
    guard balance >= amount else { return }
    balance -= amount
  }
}

func authorize(_ amount: Int) async {
  await Task.yield()
}

/// Its callers take it to be safe on any thread, but it has no lock.
final class Thumbnails: @unchecked Sendable {
  private var cache: [Int: String] = [:]

  func thumbnail(for id: Int) -> String {
    if let cached: String = cache[id] { return cached }
    cache[id] = "thumbnail \(id)"
    return "thumbnail \(id)"
  }
}

@MainActor final class SearchField {
  private let clock: any Clock<Duration>
  private var pending: Task<Void, any Error>?
  private(set) var searches: [String] = []

  init(clock: any Clock<Duration> = ContinuousClock()) {
    self.clock = clock
  }

  func type(_ text: String) {
    pending?.cancel()
    pending = Task {
      try await clock.sleep(for: .milliseconds(300))
      searches.append(text)
    }
  }
}

/// Returns how many attempts it took. The wait between them doubles, up to an hour.
func retry(
  clock: some Clock<Duration> = ContinuousClock(), until succeeds: () -> Bool
) async throws -> Int {
  var attempts: Int = 1
  var wait: Duration = .seconds(1)
  while !succeeds() {
    try await clock.sleep(for: wait)
    wait = min(wait * 2, .seconds(3_600))
    attempts += 1
  }
  return attempts
}

func readSettings(on database: DispatchQueue) -> String {
  database.sync {
    DispatchQueue.main.sync { "dark mode" }
  }
}
