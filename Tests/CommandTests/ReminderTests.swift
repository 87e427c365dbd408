import Stillwater
import Testing

@testable import StillwaterCommand

@Suite struct ReminderTests {
  @Test(arguments: [(39, []), (41, ["Still searching a(). `--skip` leaves a test out."])])
  func onlyATestThatOverrunsIsNamed(seconds: Int, expected: [String]) async {
    await simulate { sim in
      let said = Spy<String, Void>()
      let reminder = Reminder { said($0) }
      await reminder.waiting(for: "Still searching a()", given: .seconds(10)) {
        try? await Task.sleep(for: .seconds(seconds))
      }
      await sim.advance(by: .seconds(600))
      #expect(said.calls == expected)
    }
  }
}
