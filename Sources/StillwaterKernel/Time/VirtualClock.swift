/// A run's time, in nanoseconds since it began, and the timers that wait for it.
package final class VirtualClock {
  /// Virtual time stops here, about 110 years in, which every system clock can still represent.
  package static let endOfTime: Int64 = 3_500_000_000_000_000_000
  /// The deadline of a wait that has none.
  package static let never: Int64 = .max

  package private(set) var now: Int64 = 0
  /// The first two deadlines that were so close that, for real, either timer might have come first.
  package private(set) var nearMiss: (earlier: Int64, later: Int64)?
  /// Is given each timer that is set, and returns the one to keep in its place.
  package var wrap: ((any VirtualTimer) -> any VirtualTimer)?
  private var lastAdvance: Int64 = 0
  private var timers: TimerHeap<any VirtualTimer> = TimerHeap()

  /// Timers that are no longer live count too, until they are the next.
  package var hasTimers: Bool { timers.count > 0 }
  package var timerCount: Int { timers.count }
  /// Counts every timer that has been set.
  package var arrivalCount: Int { timers.arrivalCount }

  package var liveTimers: [(element: any VirtualTimer, deadline: Int64)] {
    timers.sorted.filter(\.element.isLive)
  }

  /// Unlike `discardDeadTimers`, this changes nothing.
  package var nextLiveDeadline: Int64? {
    timers.first?.isLive == true ? timers.firstDeadline : liveTimers.first?.deadline
  }

  var hasDueTimer: Bool { timers.firstDeadline <= now }

  /// The instant `nanoseconds` after `start`, which saturates at the end of time.
  package static func instant(_ nanoseconds: Int64, after start: Int64) -> Int64 {
    nanoseconds < endOfTime - start ? start + nanoseconds : endOfTime
  }

  /// Fires `timer` at `deadline`, or at once if that has passed.
  package func add(_ timer: any VirtualTimer, at deadline: Int64) {
    if deadline > now {
      timers.insert(wrap?(timer) ?? timer, deadline: deadline)
    } else {
      timer.fire(inPlace: false)
    }
  }

  /// Drops the next timers if they are no longer live, so that they never move the clock.
  package func discardDeadTimers() {
    while timers.first?.isLive == false { timers.popFirst()?.discard() }
  }

  package func discardAllTimers() {
    while let timer = timers.popFirst() { timer.discard() }
  }

  /// Moves to the next deadline. Returns false if there is none that time will reach.
  package func advance() -> Bool {
    guard timers.firstDeadline <= Self.endOfTime else { return false }
    (lastAdvance, now) = (timers.firstDeadline - now, timers.firstDeadline)
    return true
  }

  func popDue() -> (any VirtualTimer)? {
    while hasDueTimer, let timer = timers.popFirst() {
      guard timer.isLive else {
        timer.discard()
        continue
      }
      if nearMiss == nil && isNextNear && !timer.isExact { nearMiss = (now, timers.firstDeadline) }
      return timer
    }
    return nil
  }

  /// Within a millisecond, or within a tenth of the wait that has just ended and of a second.
  private var isNextNear: Bool {
    let reach = max(1_000_000, min(lastAdvance, 1_000_000_000) / 10)
    guard (1...reach).contains(timers.firstDeadline - now), let next = timers.first else {
      return false
    }
    return next.isLive && !next.isExact
  }
}
