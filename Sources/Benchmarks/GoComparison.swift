import Foundation
import Stillwater

/// The same work beside Go's `testing/synctest`, if `go` is on the path.
func measureAgainstGo(_ size: Size) async throws {
  guard (try? numbers(from: ["go", "version"])) != nil, Timeline.controlsDispatch else {
    return print("| Beside Go: left out, since it needs `go` and interposition | | | | | |")
  }
  let source: URL = URL(filePath: #filePath).deletingLastPathComponent()
    .appending(path: "Go/synctest_test.go")
  let program: URL = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
  defer { try? FileManager.default.removeItem(at: program) }
  try numbers(from: ["go", "test", "-c", "-o", program.path, source.path])

  await simulate { _ in }
  for contest: Contest in Contest.all {
    let count: Int = size(contest.count)
    let command: [String] = [program.path, "-test.run=^Test\(contest.goTest)$", "-count=\(count)"]
    try await contest.row.compare(
      size, { await seconds(each: count) { await contest.work(count) } },
      against: { try numbers(from: command)[0] })
  }
}

private struct Contest {
  let row: Row
  let goTest: String
  let count: Int
  let work: @Sendable (_ count: Int) async -> Void

  static var all: [Contest] {
    [
      Contest(
        row: Row(work: "A virtual sleep", baseline: "Go's `time.Sleep` in a bubble", target: 1.5),
        goTest: "Sleep", count: 50_000
      ) { count in await simulate { _ in try await sleep(times: count) } },
      Contest(
        row: Row(work: "Each of 10,000 sleepers", baseline: "the same in Go", target: 2),
        goTest: "Sleepers", count: 10_000, work: Load.sleepers.perform),
      Contest(
        row: Row(work: "A whole debounce test", baseline: "a whole `synctest.Test`", target: 2.5),
        goTest: "Debounce", count: 2_000
      ) { count in
        for _ in 0..<count { await simulate { _ in try await typeThreeKeys() } }
      },
      Contest(
        row: Row(work: "A switch in a ping-pong", baseline: "goroutines on channels", target: 5),
        goTest: "PingPong", count: 50_000
      ) { count in await simulate { _ in pingPong(switches: count) } },
    ]
  }
}

private actor Debouncer {
  private(set) var queries: [String] = []
  private var pending: Task<Void, any Error>?

  func key(_ text: String) {
    pending?.cancel()
    pending = Task {
      try await Task.sleep(for: .milliseconds(300))
      queries.append(text)
    }
  }
}

private func typeThreeKeys() async throws {
  let debouncer: Debouncer = Debouncer()
  for text: String in ["a", "ab", "abc"] {
    await debouncer.key(text)
    try await Task.sleep(for: .milliseconds(100))
  }
  try await Task.sleep(for: .milliseconds(300))
  let queries: [String] = await debouncer.queries
  precondition(queries.count == 1)
}
