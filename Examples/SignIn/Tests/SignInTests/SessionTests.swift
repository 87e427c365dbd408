import Testing

@testable import SignIn

@Suite struct SessionTests {
  let session = Session()

  @Test func refreshes() async {
    await session.refresh()
    #expect(await session.token == "new")
  }

  @Test func staysSignedOut() async {
    let refresh = Task { await session.refresh() }
    await session.signOut()
    await refresh.value
    let token = await session.token
    #expect(token == nil)
  }
}
