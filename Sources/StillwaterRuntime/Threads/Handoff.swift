import Foundation
import Synchronization

/// Lets one thread tell another to go on. What the giver wrote before is visible to the taker.
///
/// Waking a thread that sleeps on an idle core costs some fifty times as much as a short step, and
/// the baton often comes straight back. So the taker first stays awake for a moment. It yields
/// between looks, so that on one core, or with many takers, it does not keep the giver waiting.
///
/// On a busy machine a yield gives the core away for a whole time slice, while a sleeper is woken
/// quickly. So when a taker that stayed awake finds that it came late, all go straight to sleep for
/// a while. That only changes how long a handoff takes.
@available(Stillwater 1, *)
struct Handoff: ~Copyable, Sendable {
  // Swift 6.3.1 crashes if this is private and the module is optimized file by file.
  enum State: Int, AtomicRepresentable {
    case empty
    case takerIsAsleep
    case given
  }

  /// In nanoseconds, as are the times below.
  private static let longestVigil: UInt64 = 100_000
  private static let lateness: UInt64 = 500_000
  /// Takers sleep for this many times what one has lost, which bounds the loss to a few per cent.
  private static let backoffFactor: UInt64 = 30
  private static let longestBackoff: UInt64 = 500_000_000
  /// More takers than this would keep the giver from its core, so the oldest go to sleep.
  private static let mostAwake: Int = 4
  private static let vigilCount: Atomic<Int> = Atomic(0)
  private static let endOfBackoff: Atomic<UInt64> = Atomic(0)

  private let state: Atomic<State> = Atomic(.empty)
  private let givenAt: Atomic<UInt64> = Atomic(0)
  private let alarm: DispatchSemaphore = DispatchSemaphore(value: 0)

  private static var now: UInt64 { DispatchTime.now().uptimeNanoseconds }

  /// Call it once for each `take()`, before or during that call.
  func give() {
    givenAt.store(Self.now, ordering: .relaxed)
    if state.exchange(.given, ordering: .acquiringAndReleasing) == .takerIsAsleep { alarm.signal() }
  }

  func take() {
    stayAwake()
    let (mustSleep, _) = state.compareExchange(
      expected: .empty, desired: .takerIsAsleep, ordering: .acquiringAndReleasing)
    if mustSleep { alarm.wait() }
    state.store(.empty, ordering: .relaxed)
  }

  private func stayAwake() {
    let start = Self.now
    guard start >= Self.endOfBackoff.load(ordering: .relaxed) else { return }
    let own: Int = Self.vigilCount.wrappingAdd(1, ordering: .relaxed).newValue
    while state.load(ordering: .acquiring) != .given {
      let isAmongNewest = Self.vigilCount.load(ordering: .relaxed) &- own < Self.mostAwake
      guard isAmongNewest, Self.now - start < Self.longestVigil else { return }
      sched_yield()
    }
    let (now, given) = (Self.now, max(start, givenAt.load(ordering: .relaxed)))
    guard now > given + Self.lateness else { return }
    let backoff = min((now - given) * Self.backoffFactor, Self.longestBackoff)
    Self.endOfBackoff.store(now + backoff, ordering: .relaxed)
  }
}
