import Stillwater
import TestSupport
import Testing

@Test func isCancelledDuringRealWork() async {
  let (hasBegun, sawCancellation) = (Flag(), Flag())
  let test = Task {
    await Explorer().run { sim in
      defer { if Task.isCancelled { sawCancellation.set() } }
      while true {
        hasBegun.set()
        try await sim.outside { try await Task.sleep(for: .milliseconds(5)) }
      }
    }
  }
  await eventually(within: generous) { hasBegun.isSet }
  test.cancel()
  let outcome = await test.value
  #expect(outcome.failure == nil && outcome.runs == 1)
  #expect(outcome.description.contains("cancelled"))
  await eventually(within: generous) { sawCancellation.isSet }
}
