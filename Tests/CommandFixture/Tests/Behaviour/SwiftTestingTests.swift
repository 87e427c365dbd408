import App
import Foundation
import FoundationNetworking
import Testing

nonisolated(unsafe) private var launches = 0

@Suite struct Passing {
  @Test func sleepsForADay() async throws {
    let start = Date()
    try await Task.sleep(for: .seconds(86_400))
    #expect(Date().timeIntervalSince(start) > 86_400)
    #expect(Date() < Date() && DispatchTime.now() < DispatchTime.now())
  }

  @Test(arguments: 1...3) func hasFreshStatics(_ count: Int) async {
    await Task { launches += count }.value
    #expect(launches == count)
  }

  @Test func leavesATask() {
    Task {
      try? await Task.sleep(for: .seconds(60))
      fatalError("Only a cancellation gets here before the process has ended.")
    }
    #expect(launches == 0)
  }

  @Test func startsAProcess() throws {
    let process = try Process.run(URL(filePath: "/bin/true"), arguments: [])
    process.waitUntilExit()
    #expect(process.terminationStatus == 0)
  }

  @Test func exits() async {
    await #expect(processExitsWith: .failure) { exit(1) }
  }

  @Test func usesTheSharedSessionInEachRun() async throws {
    async let reply = URLSession.shared.data(from: URL(string: "data:,abc")!)
    await Task.yield()
    #expect(try await reply.0 == Data("abc".utf8))
  }

  @Test func readsOneWriteWhole() {
    #expect(firstRead(afterWriting: ["hello"]) == 5)
  }

  @Test func knowsItsIssue() {
    withKnownIssue { #expect(launches == 1) }
  }

  @Test(.disabled()) func isTurnedOff() { Issue.record() }
}

@Suite struct Failing {
  @Test func addsTwice() { Counter().add(inParallel: 2) }
  @Test func addsThrice() { Counter().add(inParallel: 3) }

  @Test func takesTwoWritesForOne() {
    #expect(firstRead(afterWriting: ["hel", "lo"]) == 5)
  }

  @Test func isSimplyWrong() {
    #expect(launches == 1, "<b>&\u{1B}[31m\n::warning::100%")
  }

  @Test func trapsIfOvertaken() async {
    let values = await withTaskGroup { group in
      for value in 0..<2 { group.addTask { value } }
      return await group.reduce(into: []) { $0.append($1) }
    }
    precondition(values == [0, 1])
  }

  @Test func failsAfterStartingAProcess() throws {
    let process = try Process.run(URL(filePath: "/bin/false"), arguments: [])
    process.waitUntilExit()
    #expect(process.terminationStatus == 0)
  }
}

@Suite struct Endless {
  @Test func hasOrderingsWithoutEnd() async {
    actor Log {
      private(set) var count = 0
      func add() { count += 1 }
    }
    let log = Log()
    await withDiscardingTaskGroup { group in
      for _ in 0..<20 { group.addTask { for _ in 0..<5 { await log.add() } } }
    }
    #expect(await log.count == 100)
  }

  @Test func waitsForAProcess() throws {
    try Process.run(URL(filePath: "/bin/sleep"), arguments: ["271828"]).waitUntilExit()
  }
}
