import Dispatch
import Stillwater
import TestSupport
import Testing

private typealias Loaded = Result<Int, TestSupport.Bug>

private func add(_ left: Int, _ right: Int, _ done: @escaping @Sendable (Int) -> Void) {
  done(left + right)
}

private func load(_ result: Loaded, _ done: @escaping (Loaded) -> Void) {
  done(result)
}

private func flush(_ done: @escaping @Sendable () -> Void) {
  done()
}

@Suite struct CallbackTests {
  @Test func returnsTheValueInVirtualTime() async {
    await simulate { sim in
      let sum: Int = try await waitForCallback(timeout: .seconds(2)) { done in
        sim.after(2) { add(2, 2, done) }
      }
      #expect(sum == 4)
      #expect(sim.elapsed == .seconds(2))
    }
  }

  @MainActor @Test func returnsTheValueInRealTime() async throws {
    let value: Int? = try await waitForCallback(timeout: generous) { done in
      DispatchQueue.global().async { done(nil) }
    }
    #expect(value == nil)
  }

  @Test func theHandlersTypePicksTheForm() async throws {
    let sum = try await waitForCallback(timeout: .zero) { add(1, 2, $0) }
    let loaded = try await waitForCallback(timeout: .zero) { load(.success(5), $0) }
    #expect([sum, loaded] == [3, 5])
    let whole: Loaded = try await waitForCallback(timeout: .zero) {
      load(.failure(Bug()), $0)
    }
    #expect(whole == .failure(Bug()))
    await #expect(throws: Bug()) {
      try await waitForCallback(timeout: .zero) { load(.failure(Bug()), $0) }
    }
    try await waitForCallback(timeout: .zero) { flush($0) }
    try await waitForCallback(timeout: .zero) { done in done() }
  }

  @Test func failsOnATimeout() async {
    await expectFailure("Timed out after 2s waiting for the callback.", linesBelow: 1) { _ in
      let _: Int = try await waitForCallback(timeout: .seconds(2)) { _ in }
    }
    await expectIssue("Timed out after 1ms", linesBelow: 1) {
      try? await waitForCallback(timeout: .milliseconds(1)) { _ in }
    }
    await expectFailure("negative", kind: .misuse, linesBelow: 1) { _ in
      try await waitForCallback(timeout: .seconds(-1)) { $0() }
    }
  }

  @Test func failsOnASecondCallEvenAfterItHasReturned() async {
    await expectFailure("more than once: with (1), and again with (2).", linesBelow: 1) { sim in
      let _: Int = try await waitForCallback(timeout: .seconds(1)) { done in
        done(1)
        sim.after(5) { done(2) }
      }
      await sim.advance(by: .seconds(5))
    }
  }

  @Test func throwsIfItsTaskIsCancelled() async {
    await simulate { sim in
      let task = Task { try await waitForCallback(timeout: .seconds(9)) { _ in } }
      await sim.settle()
      task.cancel()
      await #expect(throws: CancellationError.self) { try await task.value }
      #expect(sim.elapsed == .zero)
    }
  }
}
