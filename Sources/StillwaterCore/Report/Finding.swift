/// Something wrong with a run, as found. `Report` turns it into text.
@available(Stillwater 1, *)
package struct Finding: Sendable {
  package let kind: Simulation.Failure.Kind
  package let message: String
  /// The line to fail the test at, if the finding has one of its own.
  package let location: SourceLine?
  var parties: [Party] = []
  var advice: [String] = []
  /// The test framework's own record of a failed assertion.
  package var original: (any Sendable)?
  /// Whether the framework has shown the failure already, so that every re-run would show it again.
  package var isAlreadyShown: Bool = false
  /// The number of the step that failed, if the failure came from one.
  var step: Int?
  /// What tells two findings of one kind and line apart.
  private var subject: String = ""

  package init(_ kind: Simulation.Failure.Kind, _ message: String, at location: SourceLine?) {
    self.kind = kind
    self.message = message
    self.location = location
  }

  init(
    _ kind: Simulation.Failure.Kind, _ message: String, parties: [Party] = [], advice: [String] = []
  ) {
    self.init(kind, message, at: nil)
    self.parties = parties
    self.advice = advice
  }

  static func threw(_ error: any Error) -> Finding {
    let typeName: String = "\(type(of: error))"
    let text: String = "\(error)"
    let named: String = text.hasPrefix(typeName) ? text : "\(typeName): \(text)"
    var finding: Finding = Finding(.threw, "The body threw \(named)")
    finding.subject = typeName
    return finding
  }

  /// Whether another run failed in the same way at the same place.
  func isRepeated(by other: Finding?) -> Bool {
    kind == other?.kind && location == other?.location && subject == other?.subject
  }
}

/// A task, block or timer that a finding is about.
@available(Stillwater 1, *)
struct Party: Sendable {
  let name: String
  let state: String
  let place: Place

  init(_ step: Step?, _ state: String, _ place: Place? = nil) {
    name = step?.owner.name ?? "a timer"
    self.state = state
    self.place = place ?? step?.place ?? .unknown
  }
}
