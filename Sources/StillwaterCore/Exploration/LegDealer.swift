import Dispatch
import StillwaterSearch

/// Hands out the legs of one search, and adds up what comes of them.
@available(Stillwater 1, *)
package struct LegDealer {
  /// What a process says when it wants a leg.
  package struct Request: Codable, Sendable {
    let runLimit: Int
    /// In nanoseconds of uptime, which is the same in every process. The first request's counts.
    let deadline: UInt64?
    /// What it has left of its last leg, and what came of the rest.
    var rest: Range<Int>?
    var tally: Tally = Tally()
    /// Whether that leg has shown that no more are needed.
    var isLast: Bool = false
  }

  package enum Answer: Codable, Sendable {
    case leg(Range<Int>, deadline: UInt64?, showsProgress: Bool)
    /// Every leg has passed, and this process is to give the outcome.
    case conclude(Tally)
    case leave
  }

  private var legs: Legs
  private let deadline: UInt64?
  private var tally: Tally = Tally()
  private var isOver: Bool = false
  private var hasConcluded: Bool = false

  package init(for request: Request) {
    (legs, deadline) = (Legs(runCount: request.runLimit), request.deadline)
  }

  /// The first run of the leg that would be given next.
  package var nextRun: Int? {
    let first = legs.next?.lowerBound
    let isLate = first != 0 && DispatchTime.now().uptimeNanoseconds >= deadline ?? .max
    return isOver || isLate ? nil : first
  }

  package mutating func note(_ request: Request) {
    if let rest = request.rest { legs.giveBack(rest) }
    tally.merge(request.tally)
    isOver = isOver || request.isLast
  }

  package mutating func deal(showingProgress: Bool) -> Answer {
    legs.take().map { .leg($0, deadline: deadline, showsProgress: showingProgress) } ?? .leave
  }

  /// Call it when no leg is left or under way.
  package mutating func conclude() -> Answer {
    exchange(&hasConcluded, with: true) ? .leave : .conclude(tally)
  }
}
