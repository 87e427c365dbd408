#if INTERPOSED
  import Foundation
  import Stillwater
  import Testing

  /// This one is meant to pass. It is here because it counts the threads of a whole process.
  @Suite struct ThreadCount {
    @Test func staysBounded() async throws {
      await simulate { _ in }
      let before = try threadCount()
      var most = 0
      for seed in 0..<10 as Range<UInt64> {
        await explore(runs: 1_000, seed: seed) { _ in handshake(isAnswered: true) }
        for _ in 0..<100 {
          let outcome = await Explorer(.fifo).run { _ in handshake(isAnswered: false) }
          #expect(outcome.failure?.kind == .deadlock)
        }
        most = max(most, try threadCount() - before)
      }
      print("\(most) more threads at most")
      // Eight spares, and room for threads that are still exiting and for Dispatch's own.
      #expect(most <= 24)
    }

    private func handshake(isAnswered: Bool) {
      let (question, answer) = (DispatchSemaphore(value: 0), DispatchSemaphore(value: 0))
      DispatchQueue.global().async {
        question.wait()
        if isAnswered { answer.signal() } else { question.wait() }
      }
      question.signal()
      answer.wait()
    }

    private func threadCount() throws -> Int {
      try FileManager.default.contentsOfDirectory(atPath: "/proc/self/task").count
    }
  }
#endif
