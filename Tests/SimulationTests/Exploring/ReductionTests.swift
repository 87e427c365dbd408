import Stillwater
import TestSupport
import Testing

/// Each program has a bug that needs forced choices, and another that needs none. A search that
/// found the first must not reduce its way to the second.
@Suite struct ReductionTests {
  @Test func aThrownErrorStaysTheSameError() async throws {
    let report = try await reportOfTheRareBug { isRare in throw Bug(isRare ? "rare" : "common") }
    #expect(report.contains("rare"))
  }

  @Test func aDeadlockStaysTheSameDeadlock() async throws {
    let report = try await reportOfTheRareBug { isRare in
      let (stream, continuation) = AsyncStream<Void>.makeStream()
      if isRare {
        await Task { for await _ in stream {} }.value
      } else {
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      }
      continuation.finish()
    }
    #expect(report.contains("task 1 is suspended"))
  }

  @Test func numbersInAnErrorDoNotStopTheReduction() async throws {
    let outcome = await Explorer(.random).run { sim in
      let sum = (0..<8).map { _ in sim.choose(from: [0, 1]) }.reduce(0, +)
      if sum > 0 { throw Bug("the sum is \(sum)") }
    }
    #expect(try #require(outcome.failure).text.contains("the sum is 1"))
  }

  private func reportOfTheRareBug(_ fail: @escaping (_ isRare: Bool) async throws -> Void)
    async throws -> String
  {
    let outcome = await Explorer(.random).run { sim in
      try await fail(sim.choose(from: Array(0..<1_000)) > 0)
    }
    return try #require(outcome.failure).text
  }
}
