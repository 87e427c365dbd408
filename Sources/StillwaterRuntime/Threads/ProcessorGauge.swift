/// Tells a process that computes from one whose threads all wait.
struct ProcessorGauge {
  /// In nanoseconds. On a busy machine, a process may get no processor at all for shorter times.
  private static let period: Int64 = 1_000_000_000
  /// Threads that only poll use less than one part in this many of a core.
  private static let leastShare: Int64 = 50

  private var real: RealStopwatch = RealStopwatch()
  private var processor: ProcessorStopwatch = ProcessorStopwatch()
  private var wasComputing: Bool = false

  /// Answers for the last whole period, so call it several times in each.
  mutating func isComputing() -> Bool {
    guard real.nanoseconds >= Self.period else { return wasComputing }
    wasComputing = processor.nanoseconds > real.nanoseconds / Self.leastShare
    (real, processor) = (RealStopwatch(), ProcessorStopwatch())
    return wasComputing
  }
}
