import CInterpose
import StillwaterKernel

extension VirtualClock {
  /// The instant that a `dispatch_time_t` names.
  ///
  /// Its top two bits name the clock: `0x` uptime, `10` continuous, `11` negated wall time.
  func instant(of time: UInt64) -> Int64 {
    let valueBits: UInt64 = 0x3fff_ffff_ffff_ffff
    let wallTimeNow = UInt64.max - 1
    if time == UInt64.max { return Self.never }
    if time == 0 || time == wallTimeNow { return now }
    let instant: Int64 =
      switch time >> 62 {
      case 0b11: -Int64(bitPattern: time) - stillwater_epoch().wall_time
      case 0b10: Int64(bitPattern: time & valueBits) - stillwater_epoch().uptime
      default: Int64(bitPattern: time) - stillwater_epoch().uptime
      }
    return instant > Self.endOfTime ? Self.never : instant
  }
}
