import Dispatch

/// Measures real time. With interposition, use it only where capture is paused.
struct RealStopwatch {
  private let start: UInt64 = DispatchTime.now().uptimeNanoseconds

  var nanoseconds: Int64 { Int64(DispatchTime.now().uptimeNanoseconds - start) }
}
