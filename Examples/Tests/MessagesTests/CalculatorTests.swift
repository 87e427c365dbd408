import Foundation
import Messages
import Stillwater
import Testing

/// Nothing is injected here, and nothing waits. A run ends only when its callbacks have run.
@Suite struct CalculatorTests {
  @Test func countsPrimesOnAGlobalQueue() async {
    await simulate { sim in
      let completion = Spy<Int, Void>()
      countPrimes(below: 100, completion: completion.callAsFunction)
      await sim.settle()
      #expect(completion.calls == [25])
    }
  }

  @Test func answersOnTheMainOperationQueue() async {
    await simulate { sim in
      let completion = Spy<Int, Void> { _ in #expect(OperationQueue.current === OperationQueue.main)
      }
      Calculator().add(2, 2, completion: completion.callAsFunction)
      await sim.settle()
      #expect(completion.calls == [4])
    }
  }

  @Test func anAssertionInACallbackRunsAndCanFail() async {
    let outcome = await Explorer(.fifo).run { _ in
      Calculator().add(2, 2) { sum in #expect(sum == 5) }
    }
    #expect(outcome.failure?.description.contains("(sum → 4) == 5") == true)
  }
}
