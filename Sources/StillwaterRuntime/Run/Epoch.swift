import CInterpose
import Foundation

/// What the system's clocks read when a run begins.
package struct Epoch: Sendable {
  /// The first instant of 2001, in UTC.
  package static let standard: Epoch = Epoch(sinceUnixEpoch: 978_307_200)
  /// From 1970 to 2100. Dispatch can name no earlier time, and not much later.
  private static let range: ClosedRange<TimeInterval> = 0...4_102_444_800

  private(set) var clocks: StillwaterEpoch

  /// `nil` if the system's clocks cannot read `date`.
  package init?(_ date: Date) {
    guard Self.range.contains(date.timeIntervalSince1970) else { return nil }
    self.init(sinceUnixEpoch: date.timeIntervalSince1970)
  }

  private init(sinceUnixEpoch seconds: TimeInterval) {
    // Dispatch takes a wall time of under two nanoseconds for "never".
    let wallTime = max(2, Int64((seconds * 1e6).rounded()) * 1_000)
    // An uptime of zero would mean "now". And a deadline is known only by which clock it is near.
    let uptime: Int64 =
      wallTime < 500_000_000_000_000_000 ? 1_000_000_000_000_000_000 : 100_000_000_000_000
    clocks = StillwaterEpoch(uptime: uptime, wall_time: wallTime)
  }

  package var date: Date { Date(timeIntervalSinceReferenceDate: absoluteTime(of: 0)) }

  func shifted(by nanoseconds: Int64, andWallClockBy offset: Int64) -> Epoch {
    var epoch = self
    epoch.clocks.uptime += nanoseconds
    epoch.clocks.wall_time += nanoseconds + offset
    return epoch
  }

  /// An instant of the run, in nanoseconds since 1970.
  package func wallTime(of instant: Int64) -> Int64 { clocks.wall_time + instant }

  /// An instant of the run, in seconds since 2001.
  package func absoluteTime(of instant: Int64) -> TimeInterval {
    TimeInterval(clocks.wall_time - Self.standard.clocks.wall_time + instant) / 1e9
  }
}
