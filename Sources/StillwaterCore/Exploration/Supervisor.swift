import Synchronization

/// Whoever shares the search of a whole test out, and has its failure confirmed.
@available(Stillwater 1, *)
package protocol Supervisor: Sendable {
  /// Set if this process is only to see whether a failure repeats.
  var tokenToConfirm: String? { get }
  /// Whether this process is replaced when it has grown.
  var replacesProcess: Bool { get }

  func nextLeg(_ request: LegDealer.Request) async -> LegDealer.Answer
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
  private let dealer: Mutex<LegDealer?> = Mutex(nil)

  package init() {}

  package func nextLeg(_ request: LegDealer.Request) -> LegDealer.Answer {
    dealer.withLock { known in
      var dealer = known ?? LegDealer(for: request)
      defer { known = dealer }
      dealer.note(request)
      return dealer.nextRun == nil ? dealer.conclude() : dealer.deal(showingProgress: true)
    }
  }

  package func offerToShare() {}

  package func reportFailure(confirming token: String?) -> Ruling { .report }
}
