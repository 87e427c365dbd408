import Foundation
import Stillwater
import TestSupport
import Testing

/// A failure must reach the test that owns the double, under each framework, and no other test.
@Suite struct OwnershipTests {
  @Test func underSwiftTestingFailuresReachTheirTest() async throws {
    let child = try await ChildProcess.swiftTesting("DoublesOverFulfilled")
    try expectMarkedLines(of: "DoublesOwnership.swift", toFailIn: child, as: "recorded an issue")
  }

  @Test(.enabled(if: isSwift63OrLater)) func underSwiftTestingALateFailureIsOnlyAWarning()
    async throws
  {
    let child = try await ChildProcess.swiftTesting("DoublesLeftBehind")
    #expect(child.status == 0, "\(child.output)")
    #expect(child.lines(containing: "after its test or run had ended").count == 7)
  }

  @Test func underXCTestFailuresReachTheirTestAndNoOther() async throws {
    let child = try await ChildProcess.xctest("FailingSuite.DoublesXCTests")
    try expectMarkedLines(of: "DoublesXCTests.swift", toFailIn: child, as: ": error: ")
    #expect(child.lines(containing: "testIsABystander' passed").count == 1)
    #expect(child.lines(containing: "after its test or run had ended").count == 2)
  }

  @Test func aDoubleOfTheTestFailsTheRunThatMisusesIt() async {
    let loaded = AsyncExpectation("loaded")
    loaded.fulfill()
    await expectFailure("fulfilled 2 times", linesBelow: 0) { _ in loaded.fulfill() }
  }

  @Test func aDoubleOfARunFailsItFromOutsideWork() async {
    await expectFailure("fulfilled 2 times", linesBelow: 3) { sim in
      let loaded = AsyncExpectation("loaded")
      loaded.fulfill()
      try await sim.outside { await Task.detached { loaded.fulfill() }.value }
    }
  }

  /// Expects one failure for each line of `file` that is marked `// fails: text`, and no more.
  private func expectMarkedLines(
    of file: String, toFailIn child: ChildProcess, as marker: String
  ) throws {
    let url = URL(filePath: #filePath).appending(path: "../../FailingSuite/\(file)").standardized
    let lines = try String(contentsOf: url, encoding: .utf8).components(separatedBy: "\n")
    var unexplained = child.lines(containing: marker)
    for (index, line) in lines.enumerated() {
      guard let text = line.components(separatedBy: "// fails: ").dropFirst().first else {
        continue
      }
      let match = unexplained.firstIndex {
        $0.contains("\(file):\(index + 1):") && $0.contains(text)
      }
      unexplained.remove(at: try #require(match, "\(file):\(index + 1)\n\(child.output)"))
    }
    #expect(unexplained.isEmpty)
    #expect(child.status == 1)
  }
}
