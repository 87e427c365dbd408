import Chat
import StillwaterHTTP
import Testing

/// One ordinary test of the screen. A search of it finds each planted bug.
@MainActor @Suite struct ChatTests {
  private func openAndSend(with bug: PlantedBug?) async throws {
    let http = HTTPStubs()
    let server = FakeServer(behind: http)
    let model = ChatModel(
      server: FakeServer.address, session: http.session,
      keychain: try Keychain(holding: FakeServer.firstTokens), bug: bug)

    model.appear()
    let reload = Task(name: "reload") { await model.reload() }
    await model.send("Hello")
    await model.finishSending()
    await model.send("Anyone there?")
    await model.finishSending()
    await reload.value
    await model.disappear()

    #expect(!model.isSignedOut)
    #expect(await server.messages.map(\.text) == ["Hello", "Anyone there?"])
  }

  @Test func sendsInOrderThroughAnExpiredTokenAndABusyServer() async {
    await explore { _ in try await openAndSend(with: nil) }
  }

  @Test(arguments: PlantedBug.allCases) func oneRunMissesIt(_ bug: PlantedBug) async {
    await simulate { _ in try await openAndSend(with: bug) }
  }

  @Test(arguments: [
    (PlantedBug.refreshEndsEarly, Simulation.Failure.Kind.assertion), (.lostWakeUp, .deadlock),
    (.unguardedCounter, .dataRace),
  ])
  func aSearchFindsIt(_ bug: PlantedBug, as kind: Simulation.Failure.Kind) async {
    let outcome = await Explorer(runs: 5_000).run { _ in try await openAndSend(with: bug) }
    #expect(outcome.failure?.kind == kind, "\(outcome)")
  }
}
