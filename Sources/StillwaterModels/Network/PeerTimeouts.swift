import Glibc
import StillwaterKernel
import StillwaterRuntime

/// How one end of a TCP connection finds that the other is out of reach: by keep-alive, or by its user timeout.
///
/// Probes that would be answered are left out, since they would keep the clock going for ever.
struct PeerTimeouts {
  /// What the end has set, in nanoseconds.
  struct Settings {
    /// `nil` unless keep-alive is on. `span` is from the first probe that gets no answer to giving up.
    var keepAlive: (idle: Int64, span: Int64)?
    var userTimeout: Int64?

    init(_ options: SocketOptions) {
      let seconds = { (name: Int32, usual: Int64) in
        (options.number(name, level: Int32(IPPROTO_TCP)) ?? usual) * second
      }
      if options.isOn(SO_KEEPALIVE) {
        keepAlive = (
          seconds(TCP_KEEPIDLE, 7_200),
          seconds(TCP_KEEPINTVL, 75) * (seconds(TCP_KEEPCNT, 9) / second)
        )
      }
      userTimeout = options.number(TCP_USER_TIMEOUT, level: Int32(IPPROTO_TCP)).flatMap {
        $0 > 0 ? $0 * 1_000_000 : nil
      }
    }
  }

  /// Keep-alive sends no probe while there is data to send again. Linux gives that up after about this long.
  private static let retransmissionLimit: Int64 = 924 * second

  var settings: Settings = Settings(SocketOptions())
  var lastHeard: Int64 = 0
  /// Since when no probe has been answered, and since when data has waited for its acknowledgement.
  private var silenceStart: Int64?
  private var unacknowledgedSince: Int64?

  var areSet: Bool { settings.keepAlive != nil || settings.userTimeout != nil }

  /// When the connection will fail and with what, if nothing changes. A peer that `hasForgotten` it answers with a reset.
  mutating func failure(at now: Int64, isCutOff: Bool, hasForgotten: Bool, hasSent: Bool) -> (
    time: Int64, code: Int32
  )? {
    silenceStart = isCutOff || hasForgotten ? silenceStart ?? now : nil
    unacknowledgedSince = isCutOff ? unacknowledgedSince ?? (hasSent ? now : nil) : nil
    if let unacknowledgedSince {
      let limit = settings.userTimeout ?? settings.keepAlive.map { _ in Self.retransmissionLimit }
      return limit.map { (unacknowledgedSince + $0, ETIMEDOUT) }
    }
    guard let silenceStart, let (idle, span) = settings.keepAlive else { return nil }
    let probe = lastHeard + idle * max(1, (silenceStart - lastHeard + idle - 1) / idle)
    guard isCutOff else { return (max(now, probe), ECONNRESET) }
    return (settings.userTimeout.map { max(probe, probe - idle + $0) } ?? probe + span, ETIMEDOUT)
  }
}

private let second: Int64 = 1_000_000_000
