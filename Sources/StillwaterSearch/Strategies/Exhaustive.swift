/// Runs every schedule once, in order of how often it departs from first in, first out.
///
/// The idea is delay bounding (Emmi, Qadeer and Rakamarić, 2011), except that any other pick counts
/// as one departure. The search is breadth-first, so nothing is run twice.
package final class Exhaustive: SearchStrategy {
  /// A schedule that has run, whose children add one departure after its last.
  private struct Parent {
    let choices: [Choice]
    /// The number of options at each decision after the last choice.
    let widths: [Int32]
    var offset: Int = 0
    var pick: Int = 0
  }

  private let bound: Int?
  private let shard: Shard
  private var level: [Parent] = []
  private var nextLevel: [Parent] = []
  private var schedule: [Choice] = []
  private var choicesMade: Int = 0
  private var widths: [Int32] = []
  private var hasRunRoot: Bool = false
  private var rootChildCount: Int = 0

  /// Whether the bound kept any schedule from running.
  package private(set) var wasCutByBound: Bool = false
  /// Whether the program offered different options when given the same picks.
  package private(set) var sawNondeterminism: Bool = false

  package init(bound: Int?, shard: Shard = .whole) {
    self.bound = bound
    self.shard = shard
  }

  package func beginRun() -> Bool {
    choicesMade = 0
    widths = []
    guard hasRunRoot else { return true }
    while let child: [Choice] = nextChild() {
      // Shards deal out the subtrees of the root between them.
      if child.count == 1 {
        rootChildCount += 1
        guard (rootChildCount - 1) % shard.count == shard.index else { continue }
      }
      schedule = child
      return true
    }
    return false
  }

  package func pick(_ decision: Decision) -> Int? {
    guard choicesMade < schedule.count else {
      widths.append(Int32(clamping: decision.count))
      return 0
    }
    let choice: Choice = schedule[choicesMade]
    guard choice.position == decision.position else { return 0 }
    choicesMade += 1
    // Here a choice's check holds the width that its parent saw.
    if choice.check != decision.count { sawNondeterminism = true }
    return min(choice.pick, decision.count - 1)
  }

  package func endRun() {
    hasRunRoot = true
    if choicesMade < schedule.count { sawNondeterminism = true }
    guard !widths.isEmpty else { return }
    if schedule.count == bound {
      wasCutByBound = true
    } else {
      nextLevel.append(Parent(choices: schedule, widths: widths))
    }
  }

  private func nextChild() -> [Choice]? {
    if level.isEmpty {
      level = nextLevel.reversed()
      nextLevel = []
    }
    guard var parent: Parent = level.popLast() else { return nil }
    let width: Int = Int(parent.widths[parent.offset])
    let position: Int = (parent.choices.last?.position ?? -1) + 1 + parent.offset
    parent.pick += 1
    let departure: Choice = Choice(position: position, pick: parent.pick, check: width)
    if parent.pick == width - 1 {
      parent.offset += 1
      parent.pick = 0
    }
    if parent.offset < parent.widths.count { level.append(parent) }
    return parent.choices + [departure]
  }
}
