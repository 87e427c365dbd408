import Foundation
import StillwaterRuntime

/// A finished run of `FailingSuite`, whose tests are meant to fail, in a process of its own.
package struct ChildProcess: Sendable {
  package let process: Int32
  package let status: Int32
  /// Standard output and standard error together.
  package let output: String

  /// Runs the Swift Testing tests whose names match `filter`.
  package static func swiftTesting(_ filter: String, environment: [String: String] = [:])
    async throws -> ChildProcess
  {
    try await run(["--filter", filter], environment: environment)
  }

  /// The same in a copy of the program that has no symbols.
  package static func stripped(_ filter: String) async throws -> ChildProcess {
    let copy = NSTemporaryDirectory() + "stripped-\(UUID())"
    defer { unlink(copy) }
    _ = try await run(["-o", copy, program], of: "strip", environment: [:])
    return try await run(["--filter", filter], of: copy, environment: [:])
  }

  /// Runs XCTest tests, named as `FailingSuite.SomeTests` or `FailingSuite.SomeTests/testName`.
  package static func xctest(_ names: String, environment: [String: String] = [:])
    async throws -> ChildProcess
  {
    try await run(["--xctest", names], environment: environment)
  }

  /// The lines of the output that contain `text`.
  package func lines(containing text: String) -> [String] {
    output.components(separatedBy: "\n").filter { $0.contains(text) }
  }

  private static let program: String = Bundle.main.bundleURL.appending(path: "FailingSuite").path

  /// A suite has over a hundred children. If all began at once, real work in the suite itself would get no processor.
  private static let places: DispatchSemaphore = DispatchSemaphore(
    value: 3 * ProcessInfo.processInfo.activeProcessorCount)

  private static func run(
    _ arguments: [String], of program: String = program, environment: [String: String]
  ) async throws -> ChildProcess {
    try await withCheckedThrowingContinuation { continuation in
      // A thread of its own, since a wait on the shared pool would starve other tests.
      Thread.detachNewThread {
        places.wait()
        defer { places.signal() }
        continuation.resume(
          with: Result { try runAndWait([program] + arguments, environment: environment) })
      }
    }
  }

  private static func runAndWait(_ command: [String], environment: [String: String]) throws
    -> ChildProcess
  {
    var variables = ProcessInfo.processInfo.environment.merging(environment) { $1 }
    variables["NO_COLOR"] = "1"
    let child = try Subprocess(
      running: command, environment: variables, keepsErrors: true)
    return ChildProcess(process: child.process, status: child.status, output: child.output)
  }
}
