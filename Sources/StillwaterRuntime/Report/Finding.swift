import StillwaterSearch

/// Something wrong with a run, as found. `Report` turns it into text.
@available(Stillwater 1, *)
package struct Finding: Sendable {
  /// See `Simulation.Failure.Kind`.
  package enum Kind: String, Sendable {
    case threw, assertion, trapped, dataRace, deadlock, leak, stepLimit, blocked, escaped, diverged,
      misuse
  }

  package let kind: Kind
  package let message: String
  /// The line to fail the test at, if the finding has one of its own.
  package let location: SourceLine?
  var parties: [Party]
  package var advice: [String]
  /// The test framework's own record of a failed assertion.
  package var original: (any Sendable)?
  /// Whether the framework has shown the failure already, so that every re-run would show it again.
  package var isAlreadyShown: Bool = false
  /// The number of the step that failed, if the failure came from one.
  package internal(set) var step: Int?
  /// See `Scheduler.course`. It is set along with `step`.
  package internal(set) var course: StableID?
  /// Whether a re-run would first come to a failure that is shown at once. `step` is then that one's.
  package internal(set) var followsShownFailure: Bool = false
  /// Whether its cause is something that was made before the run.
  var isAboutFixture: Bool = false
  /// The code of a trap that has no message. Only the debug information says what it checks.
  var failedCheck: UInt?
  /// What tells this from others of its kind: the type of a thrown error, or the code that trapped.
  var signature: String?
  /// For a data race, the variable's name without its type's, which an edit may change.
  var subject: String?

  package init(
    _ kind: Kind, _ message: String, at location: SourceLine? = nil, parties: [Party] = [],
    advice: [String] = []
  ) {
    self.kind = kind
    self.message = message
    self.location = location
    self.parties = parties
    self.advice = advice
  }

  package static func threw(
    _ error: any Error, by thrower: String = "The body", at location: SourceLine? = nil
  ) -> Finding {
    var finding = Finding(.threw, "\(thrower) threw \(describe(error))", at: location)
    finding.signature = "\(type(of: error))"
    return finding
  }

  /// This finding, for when a replay of its schedule did not fail in the same way.
  package func unrepeated(in replay: String, of settings: RunSettings) -> Finding {
    var finding = Finding(
      .diverged, "Diverged: this failure did not repeat \(replay).\n\(message)", at: location)
    (finding.parties, finding.failedCheck) = (parties, failedCheck)
    finding.advice = [
      """
      The body depends on something other than the schedule. \(settings.carriedOver) A Set or Dictionary, a \
      UUID or a random number can be the cause too, if it is hashed by address, was made outside the run, or \
      there is no interposition.
      """
    ]
    return finding
  }

  /// Whether a replay of the same schedule failed as this run did.
  package func isRepeated(by other: Finding?) -> Bool {
    kind == other?.kind && location == other?.location && signature == other?.signature
  }

  /// Whether another schedule shows the same bug, so that the reducer may take it for this one.
  ///
  /// A line tells bugs apart. Without one, the message and the places of those involved must. Another
  /// schedule may give other numbers, and leave more or fewer bystanders stuck.
  package func isSameBug(as other: Finding?) -> Bool {
    guard let other, isRepeated(by: other) else { return false }
    if location != nil || kind == .trapped { return true }
    let (own, others) = (culprits, other.culprits)
    return wording == other.wording && (own.isSubset(of: others) || others.isSubset(of: own))
  }

  /// How a token knows this failure again in another process, and after an edit. A new line above it
  /// leaves its wording, and a renamed function leaves its line. An optimized build words a trap otherwise.
  package var fingerprint: Fingerprint {
    let words = kind == .dataRace || kind == .trapped ? subject ?? "" : wording
    let line = location.map { "\(kind.rawValue) \($0.fileID) \($0.line)" }
    return Fingerprint(of: ["\(kind.rawValue) \(words)"] + [line].compactMap(\.self))
  }

  /// Whether no other run of the same body can follow this failure, or could tell more about it. It has
  /// been shown already, takes real time, or depends on the real world.
  package var isFinal: Bool {
    isAlreadyShown || followsShownFailure || [.blocked, .escaped, .misuse].contains(kind)
  }

  /// The message without its counts, times, addresses and identifiers. Tokens depend on this.
  private var wording: String {
    let isDigit = { (byte: UInt8) in (0x30...0x39).contains(byte) }
    let words = Array(message.utf8).split { $0 < 0x41 && !isDigit($0) && $0 != UInt8(ascii: "-") }
    return String(decoding: words.filter { !$0.contains(where: isDigit) }.joined(), as: UTF8.self)
  }

  private var culprits: Set<AnyHashable> {
    // A loop may be anywhere in its body when the steps run out.
    Set(
      parties.map {
        kind == .stepLimit ? AnyHashable($0.who.plain) : AnyHashable($0.place.addresses)
      })
  }
}
