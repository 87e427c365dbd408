/// What the runs of a sampling search have covered, and the schedules that got somewhere new.
package final class Feedback {
  /// What a run did, besides what its log says.
  package struct Run {
    let constraints: [Constraint]
    let work: Int
    /// Anything else that makes it a different run.
    let distinction: StableID

    package init(constraints: [Constraint], work: Int, distinction: StableID) {
      (self.constraints, self.work, self.distinction) = (constraints, work, distinction)
    }
  }

  /// A schedule that is worth going on from.
  struct Find {
    let constraints: [Constraint]
    /// The `progress` of its log at the end.
    let length: Int
  }

  private static let findLimit: Int = 64
  /// Following a longer schedule would cost more than a fresh run.
  private static let longestFind: Int = 1_000
  private static let featureLimit: Int = 100_000

  package var orderingCount: Int { max(orderings.count, earlierOrderingCount) }
  /// That of the run in progress.
  private(set) var log: OrderLog?
  /// The `progress` of the first run at its end. An agent may have to be held back for that long.
  private(set) var firstLength: Int?
  /// Oldest first.
  private(set) var finds: [Find] = []
  /// Of the run that ended last.
  package private(set) var hasNewFeature: Bool = false
  package private(set) var hasNewOrdering: Bool = false
  private(set) var work: Int = 0

  private var orderings: DistinctCount = DistinctCount()
  private var earlierOrderingCount: Int = 0
  private var features: Set<StableID> = []
  /// A quicker way to see that a feature is known, which serves nearly every time.
  private var recentFeatures: [StableID] = Array(repeating: .root, count: 256)

  package init() {}

  package func makeLog() -> OrderLog {
    let log = OrderLog()
    self.log = log
    return log
  }

  package func learn(from run: Run) {
    guard let log = log.take() else { return }
    firstLength = firstLength ?? log.progress
    var ordering = log.ordering &+ run.distinction.bits
    let knownCount = features.count
    for feature in log.features { add(feature) }
    for constraint in run.constraints {
      switch constraint.effect {
      case .held, .overtaken: continue
      case .answer(let kind, let pick):
        ordering &+= constraint.moment.name.followed(by: kind.rawValue).followed(by: pick).bits
        add(constraint.moment.site.followed(by: kind.rawValue).followed(by: pick))
      case .cancels(let task): ordering &+= constraint.moment.name.followed(by: task).bits
      }
    }
    (hasNewFeature, work) = (features.count > knownCount, run.work)
    hasNewOrdering = orderings.insert(ordering)
    guard hasNewFeature, run.constraints.count <= Self.longestFind else { return }
    if finds.count == Self.findLimit { finds.removeFirst() }
    finds.append(Find(constraints: run.constraints, length: log.progress))
  }

  /// From now on the logs will see more, so a run that repeats an earlier one would not be known for that.
  package func recountOrderings() {
    (earlierOrderingCount, orderings) = (orderingCount, DistinctCount())
  }

  private func add(_ feature: StableID) {
    let slot = Int(feature.bits % 256)
    guard recentFeatures[slot] != feature else { return }
    recentFeatures[slot] = feature
    if features.count < Self.featureLimit { features.insert(feature) }
  }
}

extension Moment {
  fileprivate var name: StableID {
    agent.followed(by: site).followed(by: Int(job) << 32 ^ Int(visit) << 16 ^ Int(gapCount))
  }
}
