/// Gathers from one trail, for each variable or lock, the code that uses it and the gates before those uses.
struct TopicFinder {
  private struct Subject {
    var uses: [StableID] = []
    var gates: [StableID] = []
    var useCount: Int = 0
    var isContested: Bool = false
  }

  /// A variable with more places of use than this is known by the first of them.
  private static let placeLimit: Int = 32

  private var subjects: [Subject] = []

  mutating func note(use: StableID, of subject: Int, behind gate: StableID) {
    makeRoom(for: subject)
    subjects[subject].useCount += 1
    guard subjects[subject].uses.count + subjects[subject].gates.count < 2 * Self.placeLimit else {
      return
    }
    if !subjects[subject].uses.contains(use) { subjects[subject].uses.append(use) }
    if !subjects[subject].gates.contains(gate) { subjects[subject].gates.append(gate) }
  }

  /// Two agents have used it, one of them to write, and could have come in the other order.
  mutating func noteContest(over subject: Int) {
    makeRoom(for: subject)
    subjects[subject].isContested = true
  }

  func isContested(_ subject: Int) -> Bool {
    subject < subjects.count && subjects[subject].isContested
  }

  func report(to topics: inout Topics, where matters: (Int) -> Bool) {
    topics.beginRun()
    for (number, subject) in subjects.enumerated() where subject.isContested && matters(number) {
      topics.add(uses: subject.uses, gates: subject.gates, useCount: subject.useCount)
    }
  }

  private mutating func makeRoom(for subject: Int) {
    subjects += repeatElement(Subject(), count: max(0, subject + 1 - subjects.count))
  }
}
