import Foundation

/// The environment variables that Stillwater reads.
@available(Stillwater 1, *)
package enum Variables {
  /// One for the whole test program, so that one number repeats every test.
  package static let randomSeed: UInt64 = {
    let seed = UInt64.random(in: 0..<1_000_000_000)
    writeToStandardError("Stillwater: searching with STILLWATER_SEED=\(seed)\n")
    return seed
  }()

  /// A variable that is blank counts as unset, as CI systems leave them.
  package static func value(of name: String) -> String? {
    guard let value = getenv(name) else { return nil }
    let text = String(cString: value).trimmingCharacters(in: .whitespacesAndNewlines)
    return text.isEmpty ? nil : text
  }
}
