/// The ways in which a run may have shared something without an event to say so.
package struct BlindSpots: OptionSet, Codable, Sendable {
  package static let atomics: BlindSpots = BlindSpots(rawValue: 1)
  package static let pointers: BlindSpots = BlindSpots(rawValue: 2)
  package static let keyPaths: BlindSpots = BlindSpots(rawValue: 4)
  package static let codeInC: BlindSpots = BlindSpots(rawValue: 8)
  /// Files, and work on real threads.
  package static let realWorld: BlindSpots = BlindSpots(rawValue: 16)
  /// The build hides locks or variables, as an optimized one does.
  package static let build: BlindSpots = BlindSpots(rawValue: 32)

  package let rawValue: UInt8

  package init(rawValue: UInt8) {
    self.rawValue = rawValue
  }
}
