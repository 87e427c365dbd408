// Lines differ in an optimized build, and without interposition.
#if INTERPOSED && DEBUG
  import Stillwater
  import TestSupport
  import Testing

  @Suite struct TraceNameTests {
    @Test func anActorAtAReusedAddressHasItsOwnName() async throws {
      let outcome = await Explorer().run { _ in
        await First().touch()
        await Second().touch()
        throw Bug()
      }
      let text = try #require(outcome.failure).text
      #expect(text.contains("body First "))
      #expect(text.contains("body Second "))
    }

    @Test func anExtensionOfAStandardTypeIsTheUsersCode() async throws {
      let outcome = await Explorer().run { _ in
        await [1].pause()
        throw Bug()
      }
      #expect(try #require(outcome.failure).text.contains("Array.pause()"))
    }
  }

  private actor First {
    func touch() {}
  }

  private actor Second {
    func touch() {}
  }

  extension Array {
    fileprivate func pause() async {
      await Task.yield()
    }
  }
#endif
