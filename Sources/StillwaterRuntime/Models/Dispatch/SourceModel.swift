import CInterpose
import StillwaterKernel

/// The Dispatch sources that a run has made.
@available(Stillwater 1, *)
final class SourceModel: Model {
  private unowned(unsafe) let run: Run
  private var sources: [UnsafeMutableRawPointer: Source] = [:]
  /// By signal, oldest first.
  private var listeners: [Int32: [Source]] = [:]

  init(run: Run) {
    self.run = run
  }

  subscript(source: UnsafeMutableRawPointer) -> Source? { sources[source] }

  /// A real signal source would take its signal over for the whole process, and for good. A real read
  /// or write source would have Dispatch's own thread watch the descriptor.
  func needsStandIn(for kind: StillwaterSourceKind, handle: UInt) -> Bool {
    kind == .signal
      ? run.scheduler.current?.startsProcessWork != true
      : DescriptorWatch(kind, of: handle, in: run) != nil
  }

  func add(_ source: UnsafeMutableRawPointer, kind: StillwaterSourceKind, handle: UInt) {
    let watch: DescriptorWatch? = DescriptorWatch(kind, of: handle, in: run)
    guard watch != nil || ![.read, .write, .other].contains(kind) else {
      return run.stop(with: .escaped(.inputOutput, place: .here))
    }
    let new: Source = Source(source, kind: kind, handle: handle, watching: watch, in: run)
    sources[source] = new
    if kind == .signal { listeners[Int32(truncatingIfNeeded: handle), default: []].append(new) }
  }

  /// Returns false if the run has never had a source for `signal`, so that it is to be sent for real.
  func raise(_ signal: Int32) -> Bool {
    guard let listeners: [Source] = listeners[signal] else { return false }
    for source: Source in listeners where source.hasBeenActivated { source.merge(1) }
    Signals(in: run).point()
    return true
  }

  func dropPendingWork() {
    for source: Source in sources.values { source.stop() }
  }

  func handBackProcessWork() {
    for (address, source) in sources where source.belongsToProcess {
      source.handBack()
      sources[address] = nil
    }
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
