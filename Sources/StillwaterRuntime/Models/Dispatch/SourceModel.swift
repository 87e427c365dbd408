import CInterpose
import StillwaterKernel

/// The timer and data sources that a run has made.
@available(Stillwater 1, *)
final class SourceModel: Model {
  private unowned(unsafe) let run: Run
  private var sources: [UnsafeMutableRawPointer: Source] = [:]

  init(run: Run) {
    self.run = run
  }

  subscript(source: UnsafeMutableRawPointer) -> Source? { sources[source] }

  func add(_ source: UnsafeMutableRawPointer, kind: StillwaterSourceKind) {
    guard kind != .inputOutput else { return run.stop(with: .escaped(.inputOutput, place: .here)) }
    sources[source] = Source(source, kind: kind, in: run)
  }

  func setTimer(of source: UnsafeMutableRawPointer, start: UInt64, interval: UInt64) {
    guard let source: Source = sources[source] else {
      return run.stop(with: .escaped(.olderSource, place: .here))
    }
    source.setTimer(
      start: run.scheduler.clock.instant(of: start), interval: Int64(clamping: interval))
  }

  /// The last reference to an object is going. A source stops, without its cancel handler.
  func forget(_ object: UnsafeMutableRawPointer) {
    sources.removeValue(forKey: object)?.stop()
  }
}
