import CInterpose
import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// Random numbers and UUIDs.
///
/// Each agent has a stream of its own, so that its numbers stay the same as a schedule is reduced.
final class RandomModel: Model {
  private let run: RunHandle
  private var numbers: [StableID: Generator] = [:]
  private var identifiers: [StableID: Generator] = [:]

  /// The state of `rand`, `drand48` and their kin, which only C reads.
  let generators: UnsafeMutableRawPointer = .allocate(
    byteCount: Int(STILLWATER_GENERATORS_SIZE), alignment: 16)

  init(run: RunHandle) {
    self.run = run
    generators.initializeMemory(
      as: UInt8.self, repeating: 0, count: Int(STILLWATER_GENERATORS_SIZE))
  }

  deinit {
    generators.deallocate()
  }

  func fill(_ bytes: UnsafeMutableRawBufferPointer) {
    fill(bytes, from: &numbers, seed: run.takeRandomSeed())
  }

  func fillUUID(_ bytes: UnsafeMutableRawBufferPointer) {
    fill(bytes, from: &identifiers, seed: run.takeUUIDSeed())
    // Version 4 and its variant, as in RFC 9562.
    bytes[6] = bytes[6] & 0x0f | 0x40
    bytes[8] = bytes[8] & 0x3f | 0x80
  }

  private func fill(
    _ bytes: UnsafeMutableRawBufferPointer, from streams: inout [StableID: Generator], seed: UInt64
  ) {
    let agent: StableID = run.caller?.id ?? .root
    var stream = streams[agent] ?? Generator(seed: agent.followed(by: StableID(bits: seed)).bits)
    for index in bytes.indices {
      bytes[index] = UInt8(truncatingIfNeeded: stream.next())
    }
    streams[agent] = stream
  }
}
