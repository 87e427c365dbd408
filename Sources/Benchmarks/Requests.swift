import Foundation
import StillwaterHTTP
import TestSupport

/// What a search pays for a stubbed request, beside a real one.
func measureRequests(_ size: Size) async throws {
  let count: Int = size(300)
  let server: LoopbackServer = try LoopbackServer()
  defer { server.stop() }
  let url: URL = server.url("/towers")
  let session: URLSession = URLSession(configuration: .ephemeral)

  try await Row(
    work: "An explored run with a stubbed request", baseline: "a real one, on loopback", target: 1
  ).compare(
    size,
    {
      await seconds(each: count) {
        await explore(runs: count) { _ in
          let http: HTTPStubs = HTTPStubs()
          http.stub(.get("/towers"), with: .text("stubbed"))
          // With nothing to choose between, the search would end after one run.
          Task {}
          _ = try await http.session.data(from: url)
        }
      }
    },
    against: {
      try await seconds(each: count) {
        for _ in 0..<count { _ = try await session.data(from: url) }
      }
    })
}
