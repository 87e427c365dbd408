import Messages
import Stillwater
import Testing

@Suite struct TokenStoreTests {
  @Test func theSearchFindsTheDoubleRefresh() async {
    let outcome = await Explorer().run { _ in try await requestTwice { try await $0.racyToken() } }
    #expect(outcome.failure?.kind == .assertion)
  }

  @Test func theFixRefreshesOnceUnderEverySchedule() async {
    let outcome = await explore(.exhaustive(), runs: 100_000) { _ in
      try await requestTwice { try await $0.validToken() }
    }
    #expect(outcome.isExhaustive)
  }

  private func requestTwice(_ token: @escaping @Sendable (TokenStore) async throws -> String)
    async throws
  {
    let refresh = Spy<Void, String>(returning: "fresh")
    let store = TokenStore { refresh(()) }
    async let first = token(store)
    async let second = token(store)
    _ = try await (first, second)
    #expect(refresh.callCount == 1)
  }
}
