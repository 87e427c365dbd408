#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// What SIGPIPE does is set for the whole process, so these have one of their own.
  @Suite(.serialized) struct BrokenPipe {
    @Test func writesToAClosedEnd() async {
      signal(SIGPIPE, SIG_DFL)
      await simulate { _ in _ = Self.writeAfterClose() }
    }

    @Test func ignoresTheSignal() async {
      signal(SIGPIPE, SIG_IGN)
      await simulate { _ in #expect(Self.writeAfterClose() == "EPIPE") }
    }

    private static func writeAfterClose() -> String {
      let (client, server) = Descriptor.connection()
      defer { client.close() }
      server.close()
      client.write("first")
      return client.write("second")
    }
  }
#endif
