#if INTERPOSED
  import Foundation
  import Stillwater

  /// Programs of thousands of points, nearly all of which have nothing to do with the bug.
  let longThreadPrograms: [Program] = [
    Program("connection closed by its health check") { _, isFixed in
      let pool = ConnectionPool(checksAgain: isFixed)
      let serve: Block = {
        for _ in 0..<150 { try pool.withConnection { try require(!$0.value, "it was closed") } }
      }
      try runOnThreads([serve, serve, serve, { pool.closeOneIfIdle() }])
    },
    Program("third subscriber to a busy feed", fails: .deadlock) { _, isFixed in
      let feed = Feed(replaysUnderLock: !isFixed)
      try runOnThreads(Array(repeating: { feed.join() }, count: 3))
    },
  ]

  private final class ConnectionPool: Sendable {
    /// Whether it has been closed.
    typealias Connection = Guarded<Bool>

    private let checksAgain: Bool
    private let idle = Guarded((0..<4).map { _ in Connection(false) })
    private let served = Guarded(0)

    init(checksAgain: Bool) { self.checksAgain = checksAgain }

    func withConnection(_ body: (Connection) throws -> Void) rethrows {
      let connection = idle.update { $0.removeLast() }
      defer { idle.update { $0.append(connection) } }
      for _ in 0..<3 { served.update { $0 += 1 } }
      try body(connection)
    }

    func closeOneIfIdle() {
      guard let stale = idle.value.last else { return }
      let wasIdle = idle.update { idle in
        defer { idle.removeAll { $0 === stale } }
        return idle.contains { $0 === stale }
      }
      if wasIdle || !checksAgain { stale.value = true }
    }
  }

  /// The first subscriber starts the feed. The locks are taken in both orders only if the second joins before there is a
  /// value, and the third after.
  private final class Feed: @unchecked Sendable {
    private let replaysUnderLock: Bool
    private let (stateLock, sinkLock) = (NSRecursiveLock(), NSRecursiveLock())
    private let counters = (0..<15).map { _ in Guarded(0) }
    private var (members, waiting, hasValue) = (0, 0, false)

    init(replaysUnderLock: Bool) { self.replaysUnderLock = replaysUnderLock }

    func join() {
      count()
      let (isFirst, replays) = stateLock.withLock {
        members += 1
        if hasValue && replaysUnderLock { deliver() }
        return (members == 1, hasValue)
      }
      if replays && !replaysUnderLock { deliver() }
      count()
      guard isFirst else { return stateLock.withLock { if !replays && !hasValue { waiting += 1 } } }
      stateLock.withLock { hasValue = true }
      deliver()
      if stateLock.withLock({ waiting > 0 }) { deliver { stateLock.withLock { waiting = 0 } } }
    }

    private func deliver(then finish: () -> Void = {}) {
      count()
      sinkLock.withLock {
        count()
        finish()
      }
    }

    private func count() { for counter in counters { counter.update { $0 += 1 } } }
  }
#endif
