/// Two uses of one variable or lock that could have come in either order, as a target for a run.
struct Conflict {
  /// From the likeliest to be a bug.
  enum Shape: Int, CaseIterable {
    /// It is about a variable, and so is a data race if both sides can get there at once.
    case race
    /// The holder has only just given up the same lock, as between a check and an act.
    case gap
    case other
  }

  /// The point at which to hold one side, in the job that got there and in any.
  let moment: Moment
  let key: StableID
  /// Each side's agent, and then the agents that it descends from.
  let holder: [StableID]
  let rival: [StableID]
  let shape: Shape
}

/// What a search has learned about which points matter.
///
/// Nearly all variables and locks are used by one agent, or in an order that no schedule can change.
/// A switch at one of those shows nothing new. This is only a guide to where to look: nothing is
/// reported because of it, and a token replays without it.
package final class Sharing {
  private struct Pace {
    var runsToSkip: Int = 0
    var fruitlessCount: Int = 0
  }

  private static let conflictLimit: Int = 2_000
  private static let longestPause: Int = 128

  /// Whether a run did more than a trail holds, so that points late in it may be unknown.
  package private(set) var hasLostTrack: Bool = false
  /// Whether an interruption was seen to stall a run, and so is no longer made.
  package var hasBannedPoints: Bool { !banned.isEmpty }

  /// What the runs have used that makes no events.
  package var blindSpots: BlindSpots = []
  /// False for a search that switches only at suspensions, and reads trails only to prune.
  package let offersPoints: Bool

  var topics: Topics = Topics()
  /// The events of the run in progress, if that is being watched.
  private(set) var trail: Trail?
  private var keys: Set<StableID> = []
  /// The keys of the points at locks and variables that outlive a run, with each point's name.
  private var lastingPoints: [StableID: Moment] = [:]
  private var codes: Set<StableID> = []
  /// How many instructions that use plain memory have been let into the trails.
  private var siteCount: Int = 0
  private var banned: Set<StableID> = []
  private var conflicts: [(conflict: Conflict, tries: Int)] = []
  private var conflictKinds: Set<StableID> = []
  private var untriedSuspectCount: Int = 0

  package let watchesEveryRun: Bool
  private var pace: Pace = Pace()

  /// Watching a run slows it, so a search that is no proof anyway watches fewer as it learns less.
  package init(watchesEveryRun: Bool, offersPoints: Bool = true) {
    (self.watchesEveryRun, self.offersPoints) = (watchesEveryRun, offersPoints)
  }

  /// Changes whenever the set of points does.
  package var pointCount: Int { keys.count + banned.count + siteCount }
  var hasConflicts: Bool { !conflicts.isEmpty }
  package var hasUntriedLead: Bool { hasUntriedSuspect || topics.hasUntried }
  /// Whether a race or a gap has yet to be aimed at.
  var hasUntriedSuspect: Bool { untriedSuspectCount > 0 }

  package func isShared(_ point: Point) -> Bool {
    (point.kind == .signal || keys.contains(point.key)) && !banned.contains(point.code)
  }

  /// Whether any visit to this code may be shared.
  package func hasSharedPoints(in code: StableID) -> Bool {
    codes.contains(code)
  }

  /// Stops offering the points at this code.
  package func ban(_ code: StableID) {
    banned.insert(code)
  }

  /// A trail for the next run to fill, if that run is to be watched.
  package func makeTrail() -> Trail? {
    pace.runsToSkip -= 1
    trail = watchesEveryRun || pace.runsToSkip < 0 ? Trail(isDetailed: watchesEveryRun) : nil
    return trail
  }

  /// A run has gone where none had before, so the next ones may show new points.
  package func watchClosely() {
    pace.runsToSkip = min(pace.runsToSkip, pace.fruitlessCount / 8)
  }

  /// A trail is not `isWhole` if its run has lost track of some memory.
  package func learn(from trail: Trail, newSiteCount: Int = 0, isWhole: Bool = true) {
    let knowledge = { [self] in keys.count + conflicts.count + topics.gateCount + siteCount }
    let before = knowledge()
    siteCount += newSiteCount
    var analysis = TrailAnalysis(for: self)
    if offersPoints { analysis.read(trail) }
    if (trail.isFull || !isWhole) && offersPoints { hasLostTrack = true }
    pace.fruitlessCount = knowledge() > before ? 0 : pace.fruitlessCount + 1
    let pause = pace.fruitlessCount / 4 + pace.fruitlessCount * trail.events.count / 300
    pace.runsToSkip = min(pause, Self.longestPause)
    // A run that is frozen is never freed, and it has the trail.
    trail.clear()
    self.trail = nil
  }

  /// Whether a schedule switches at a lock or variable that outlives a run, such as a static cache's.
  /// Another process may pass that point more or less often.
  package func hasLastingPoint(in constraints: [Constraint]) -> Bool {
    let names = Set(lastingPoints.values)
    return constraints.map(\.moment).contains {
      names.contains(Moment(agent: .root, site: $0.site, visit: $0.visit))
    }
  }

  package func forgetLastingPoints() {
    keys.subtract(lastingPoints.keys)
  }

  func add(_ point: Point, isLasting: Bool) {
    if isLasting { lastingPoints[point.key] = point.moment(after: Moment(agent: .root)) }
    keys.insert(point.key)
    codes.insert(point.code)
  }

  /// Keeps one conflict of each kind. A hundred workers that do the same are one target.
  func add(_ conflict: @autoclosure () -> Conflict, ofKind kind: StableID) {
    guard conflicts.count < Self.conflictLimit, conflictKinds.insert(kind).inserted else { return }
    let conflict = conflict()
    conflicts.append((conflict, 0))
    if conflict.shape != .other { untriedSuspectCount += 1 }
  }

  /// Returns it with how often it has been taken before. Among equals, its shape decides.
  func takeLeastTriedConflict() -> (Conflict, tries: Int)? {
    let rank: (Int) -> Int = { [self] in
      Conflict.Shape.allCases.count * conflicts[$0].tries + conflicts[$0].conflict.shape.rawValue
    }
    guard let index = conflicts.indices.min(by: { rank($0) < rank($1) }) else { return nil }
    let (conflict, tries) = conflicts[index]
    conflicts[index].tries += 1
    if tries == 0 && conflict.shape != .other { untriedSuspectCount -= 1 }
    return (conflict, tries)
  }
}
