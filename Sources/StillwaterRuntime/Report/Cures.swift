/// Advice about what outlives a run. It never asks for what the test has already.
@available(Stillwater 1, *)
extension RunSettings {
  /// A sentence or two on where to look, for a run that did not go as its schedule says.
  package var carriedOver: String {
    guard let statics else {
      return "Look for a static or a fixture that outlives a run. \(isolationCure)"
    }
    let (inSwift, inC) = (statics.carriedOver, StaticTable.shared.changedInC)
    let sentences = [
      inSwift.isEmpty
        ? nil
        : "Carried over from before the search, with whatever runs have done to it: \(listed(inSwift)).",
      inC.isEmpty ? nil : "Carried over, since the variables of C are not reset: \(listed(inC)).",
      "The other statics are fresh in each run, but files and the system's libraries are not.",
      scope == .closure ? isolationCure : nil,
    ]
    return sentences.compactMap(\.self).joined(separator: " ")
  }

  /// For something that was made before the run, and had to be made in it.
  var fixtureCure: String {
    scope == .closure
      ? isolationCure
      : "Do not make it in a class's `setUp`, in a test's arguments or in a trait that comes first."
  }

  private var isolationCure: String {
    let fixtures = """
      To make fixtures afresh for each run, and on its timeline, add `.simulated` or `.explored` to the suite, \
      or subclass `SimulatedTestCase` or `ExploredTestCase`.
      """
    guard Capture.seesInsideSteps, !hasFreshStatics else {
      return scope == .closure ? fixtures : ""
    }
    return scope == .closure
      ? "\(fixtures) That makes statics fresh too, as `.ownProcess` does." : ""
  }
}
