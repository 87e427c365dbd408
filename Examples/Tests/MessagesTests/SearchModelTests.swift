import Messages
import Stillwater
import Testing

@MainActor @Suite struct SearchModelTests {
  @Test func searchesOnceTypingHasStopped() async {
    await simulate { sim in
      let model = SearchModel { query in ["\(query)!"] }

      model.type("s")
      await sim.advance(by: .milliseconds(299))
      model.type("sw")
      await sim.advance(by: .milliseconds(299))
      #expect(model.results.isEmpty)

      await sim.advance(by: .milliseconds(1))
      #expect(model.results == ["sw!"])
    }
  }

  @Test func aSlowReplyNeverOverwritesALaterOne() async {
    await explore { sim in
      let model = SearchModel { query in
        try? await Task.sleep(for: sim.choose(from: [.zero, .seconds(1), .seconds(5)]))
        return [query]
      }
      model.type("s")
      await sim.advance(by: .seconds(1))
      model.type("sw")
      await sim.advance(by: .seconds(10))
      #expect(model.results == ["sw"])
    }
  }
}
