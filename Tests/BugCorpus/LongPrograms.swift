#if INTERPOSED
  import Foundation
  import Stillwater

  /// Programs of thousands of steps or points, nearly all of which have nothing to do with the bug.
  let longPrograms: [Program] = [
    Program("last seat in a busy box office") { _, isFixed in
      let office = BoxOffice(reservesFirst: isFixed)
      await withTaskGroup { group in
        for moment in [90, 400] {
          group.addTask {
            for visit in 0..<500 {
              await office.browse()
              if visit == moment { await office.buy() }
            }
          }
        }
      }
      try require(await office.seats == 0, "the last seat was sold twice")
    },
    Program("connection closed by its health check") { _, isFixed in
      let pool = ConnectionPool(checksAgain: isFixed)
      let serve: Block = {
        for _ in 0..<150 { try pool.withConnection { try require(!$0.value, "it was closed") } }
      }
      try runOnThreads([serve, serve, serve, { pool.closeOneIfIdle() }])
    },
    Program("edit during the last upload") { sim, isFixed in
      let document = await Document(comparesRevisions: isFixed)
      let typing = Task { @MainActor in
        for _ in 0..<400 {
          document.moveCursor()
          await Task.yield()
        }
        document.edit()
      }
      await document.edit()
      await document.upload()
      await typing.value
      await document.upload()
      try require(await document.isOnServer, "the last edit was never uploaded")
    },
    Program("message sent while reconnecting") { _, isFixed in
      let client = ChatClient(keepsLateMessages: isFixed)
      await withTaskGroup { group in
        group.addTask { await client.reconnect() }
        for _ in 0..<3 { group.addTask { for _ in 0..<200 { await client.noteTyping() } } }
        group.addTask {
          for _ in 0..<150 { await client.noteTyping() }
          await client.send("bye")
        }
      }
      try require(await client.delivered == ["hello", "bye"], "a message was dropped")
    },
    Program("third subscriber to a busy feed", fails: .deadlock) { _, isFixed in
      let feed = Feed(replaysUnderLock: !isFixed)
      try runOnThreads(Array(repeating: { feed.join() }, count: 3))
    },
  ]

  private actor BoxOffice {
    private let reservesFirst: Bool
    private(set) var seats = 1
    private var visits = 0

    init(reservesFirst: Bool) { self.reservesFirst = reservesFirst }

    func browse() { visits += 1 }

    func buy() async {
      guard seats > 0 else { return }
      if reservesFirst { seats -= 1 }
      await Task.yield()
      if !reservesFirst { seats -= 1 }
    }
  }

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

  @MainActor private final class Document {
    private let comparesRevisions: Bool
    private var (revision, uploaded, cursor) = (0, 0, 0)
    private var isDirty = false

    init(comparesRevisions: Bool) { self.comparesRevisions = comparesRevisions }

    var isOnServer: Bool { uploaded == revision }

    func moveCursor() { cursor += 1 }

    func edit() { (revision, isDirty) = (revision + 1, true) }

    func upload() async {
      guard isDirty else { return }
      let sent = revision
      await Task.detached {}.value
      (uploaded, isDirty) = (sent, comparesRevisions && revision != sent)
    }
  }

  private actor ChatClient {
    private let keepsLateMessages: Bool
    private(set) var delivered: [String] = []
    private var outbox = ["hello"]
    private var isOnline = false
    private var typingCount = 0

    init(keepsLateMessages: Bool) { self.keepsLateMessages = keepsLateMessages }

    func noteTyping() { typingCount += 1 }

    func send(_ text: String) {
      if isOnline { delivered.append(text) } else { outbox.append(text) }
    }

    func reconnect() async {
      let batch = outbox
      await Task.yield()
      delivered += keepsLateMessages ? outbox : batch
      (outbox, isOnline) = ([], true)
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
