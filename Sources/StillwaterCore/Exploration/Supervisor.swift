import StillwaterSearch
import Synchronization

/// Whoever shares the search of a whole test out, and has its failure confirmed.
@available(Stillwater 1, *)
package protocol Supervisor: Sendable {
  /// Set if this process is only to see whether a failure repeats.
  var tokenToConfirm: String? { get }
  /// Whether this process is replaced when it has grown.
  var replacesProcess: Bool { get }

  /// The runs to make next, or `nil` if this process has done its part. `rest` is what it left of the last leg.
  func nextLeg(of runCount: Int, givingBack rest: Range<Int>?) async -> Range<Int>?
  /// The search is long enough to be worth more processes, and its runs cannot get in each other's way.
  func offerToShare()
  /// Says that the last leg has failed. With a token, that is to be replayed in a new process.
  func reportFailure(confirming token: String?) async -> Ruling
}

/// What is to become of a failure.
package enum Ruling: Codable, Sendable {
  case report
  /// A new process did not fail under the same schedule.
  case didNotRepeat
  /// An earlier leg has failed too.
  case drop
}

/// Makes every leg in this process, so that a test under a debugger has the runs that it has in workers.
@available(Stillwater 1, *)
package final class LocalSupervisor: Supervisor {
  package let tokenToConfirm: String? = nil
  package let replacesProcess: Bool = false
  private let legs: Mutex<Legs?> = Mutex(nil)

  package init() {}

  package func nextLeg(of runCount: Int, givingBack rest: Range<Int>?) -> Range<Int>? {
    legs.withLock { legs in
      legs = legs ?? Legs(runCount: runCount)
      if let rest { legs?.giveBack(rest) }
      return legs?.take()
    }
  }

  package func offerToShare() {}

  package func reportFailure(confirming token: String?) -> Ruling { .report }
}
