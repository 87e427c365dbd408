import Foundation
import StillwaterDispatch
import StillwaterRuntime
import StillwaterWorkers

/// One test, run by its program as `swift test` would have it.
struct RealRun: Sendable {
  /// For a test that has no other verdict, and for one that has failed already, perhaps by a deadlock.
  private static let limits: (verdict: Int, check: Int) = (600, 20)

  private let ending: TestResult.RealRun
  private let output: String
  private let time: Duration

  init(of test: TestResult, log: URL) async {
    var launch = Launch(
      test.program.command + test.entry.selection, environment: ProcessInfo.processInfo.environment)
    (launch.log, launch.silenced, launch.hasOwnGroup) = (log.path, [STDIN_FILENO], true)
    // The command copies the page of a closure that fails.
    launch.environment["STILLWATER_PAGES"] = log.appendingPathExtension("pages").path
    let limit = test.isJudgedForReal ? Self.limits.verdict : Self.limits.check
    let start = ContinuousClock.now
    let status = await Self.status(of: launch, within: limit)
    time = .now - start
    ending = status == 0 ? .passed : time >= .seconds(limit) ? .didNotEnd : .failed
    output = log.tail
  }

  func apply(to test: inout TestResult) {
    (test.realRun, test.time) = (ending, test.time + time)
    guard test.isJudgedForReal, ending != .passed else { return }
    let verdict =
      ending == .failed
      ? "The test failed." : "The test had not ended after \(Self.limits.verdict) s."
    var failure = TestResult.Failure(
      verdict: verdict, text: "\(verdict)\n\(output)", at: test.entry.location)
    if let (_, path, line) = output.firstMatch(of: /(?m)^(\/.+\.swift):(\d+): error/)?.output {
      failure.location = SourceLine(
        fileID: String(path), filePath: String(path), line: Int(line) ?? 0)
    }
    failure.token = output.firstMatch(of: /STILLWATER_REPLAY=(\S+)/).map { String($0.1) }
    failure.html = output.firstMatch(of: /Page: (.+\.log\.pages\/[\w-]+\.html)/).flatMap {
      try? String(contentsOfFile: String($0.1), encoding: .utf8)
    }
    test.failure = failure
  }

  private static func status(of launch: Launch, within seconds: Int) async -> Int32? {
    guard let (process, socket) = try? launch.start(connectedAt: []) else { return nil }
    close(socket)
    let timeout = Task {
      try await Task.sleep(for: .seconds(seconds))
      kill(-process, SIGKILL)
    }
    defer { timeout.cancel() }
    return await withUnsafeContinuation { done in
      Thread.detachNewThread { done.resume(returning: Launch.awaitStatus(of: process)) }
    }
  }
}
