/// Aims at one conflict that an earlier run has shown: holds one side at its point, and runs the other.
///
/// For a variable this is RaceFuzzer's idea (Sen, 2008). For a lock it puts a rival between two of an
/// agent's sections, however many bystanders there are.
final class Wedge: SamplingMethod {
  /// Who goes first until the point is reached. Each try at a conflict takes the next.
  private enum Approach: CaseIterable {
    case holderFirst
    case firstInFirstOut
    case random
  }

  let name: String = "aimed at a conflict"

  private let sharing: Sharing
  private var target: Conflict?
  private var approach: Approach = .holderFirst
  /// Whether any agent that gets to the point will do. The job that got there may not come again.
  private var takesAnyAgent: Bool = false
  private var held: StableID?
  private var seed: UInt64 = 0

  init(_ sharing: Sharing) {
    self.sharing = sharing
  }

  func beginRun(seed: UInt64, length: Int) {
    guard let (conflict, tries) = sharing.takeLeastTriedConflict() else { return }
    (target, held, self.seed) = (conflict, nil, seed)
    let (round, index) = tries.quotientAndRemainder(dividingBy: Approach.allCases.count)
    approach = Approach.allCases[index]
    takesAnyAgent = round % 2 == 1
  }

  func pick(_ decision: Decision) -> Int {
    guard let target else { return 0 }
    if held == nil, let point = decision.point,
      takesAnyAgent ? point.key == target.key : decision.moment == target.moment
    {
      held = decision.options[0].id
    }
    return decision.options.indexOfHighest { option in
      held == nil ? rankOnApproach(of: option, to: target) : rankInGap(of: option, at: target)
    }
  }

  private func rankOnApproach(of option: Option, to target: Conflict) -> Int {
    switch approach {
    case .firstInFirstOut: 0
    case .random: Generator.score(at: option.agent, seed: seed)
    case .holderFirst:
      Self.rank(of: option, in: target.holder) ?? (target.rival.first == option.id ? 0 : 1)
    }
  }

  private func rankInGap(of option: Option, at target: Conflict) -> Int {
    if option.id == held { return 0 }
    return Self.rank(of: option, in: target.rival) ?? 1
  }

  /// An agent goes before all others, and until it exists, those that it will descend from do.
  private static func rank(of option: Option, in lineage: [StableID]) -> Int? {
    lineage.firstIndex(of: option.id).map { Int.max - $0 }
  }
}
