// This target uses nothing that only Linux has, so that it can be run on a Mac and in a simulator.
import Stillwater
import Testing

struct Bug: Error {}

@available(macOS 15, iOS 18, *)
func failure(of body: @escaping @Sendable (Simulation) async throws -> Void) async -> Simulation
  .Failure?
{
  await Explorer(.fifo).run(body).failure
}
