import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Random numbers and UUIDs.
///
/// Each agent has a stream of its own, so that its numbers stay the same as a schedule is reduced.
@available(Stillwater 1, *)
final class RandomModel: Model {
  private unowned(unsafe) let run: Run
  private var numbers: [StableID: Generator] = [:]
  private var identifiers: [StableID: Generator] = [:]

  /// The state of `rand`, `drand48` and their kin, which only C reads.
  let generators: UnsafeMutableRawPointer = .allocate(
    byteCount: Int(STILLWATER_GENERATORS_SIZE), alignment: 16)

  init(run: Run) {
    self.run = run
    generators.initializeMemory(
      as: UInt8.self, repeating: 0, count: Int(STILLWATER_GENERATORS_SIZE))
  }

  deinit {
    generators.deallocate()
  }

  func fill(_ bytes: UnsafeMutableRawBufferPointer) {
    // Half a word keeps a token short.
    let seed: UInt64 =
      run.conditions.randomSeed
      ?? run.settings.testID.followed(by: StableID(bits: run.conditions.seed)).bits >> 32
    run.usedConditions.randomSeed = seed
    fill(bytes, from: &numbers, seed: seed)
  }

  /// Tests name files with UUIDs, so unless a token gives their seed, it is really random.
  func fillUUID(_ bytes: UnsafeMutableRawBufferPointer) {
    let seed: UInt64 =
      run.usedConditions.uuidSeed ?? run.conditions.uuidSeed ?? .random(in: .min ... .max)
    run.usedConditions.uuidSeed = seed
    fill(bytes, from: &identifiers, seed: seed)
    // Version 4 and its variant, as in RFC 9562.
    bytes[6] = bytes[6] & 0x0f | 0x40
    bytes[8] = bytes[8] & 0x3f | 0x80
  }

  private func fill(
    _ bytes: UnsafeMutableRawBufferPointer, from streams: inout [StableID: Generator], seed: UInt64
  ) {
    let agent: StableID = run.scheduler.current?.id ?? .root
    var stream: Generator =
      streams[agent] ?? Generator(seed: agent.followed(by: StableID(bits: seed)).bits)
    for index: Int in bytes.indices {
      bytes[index] = UInt8(truncatingIfNeeded: stream.next())
    }
    streams[agent] = stream
  }
}
