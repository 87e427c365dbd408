import CInterpose
import Foundation
import StillwaterRuntime

/// The Dispatch sources that a run has made.
final class SourceModel: Model {
  private let run: RunHandle
  private var sources: [UnsafeMutableRawPointer: Source] = [:]
  /// The sources that listen for each signal, oldest first.
  private var listeners: [Int32: [Source]] = [:]

  init(run: RunHandle) {
    self.run = run
    run.process.handBacks.append(handBackProcessWork)
  }

  subscript(source: UnsafeMutableRawPointer) -> Source? { sources[source] }

  /// A real signal source would take its signal over for the whole process, and for good. A real read
  /// or write source would have Dispatch's own thread watch the descriptor.
  func needsStandIn(for kind: StillwaterSourceKind, handle: UInt) -> Bool {
    kind == .signal
      ? !run.process.ownsCallersWork : DescriptorWatch(kind, of: handle, in: run) != nil
  }

  func add(_ source: UnsafeMutableRawPointer, kind: StillwaterSourceKind, handle: UInt) {
    let watch = DescriptorWatch(kind, of: handle, in: run)
    guard watch != nil || ![.read, .write, .other].contains(kind) else {
      return run.stop(with: .escaped(.inputOutput, place: .here))
    }
    let new = Source(source, kind: kind, handle: handle, watching: watch, in: run)
    sources[source] = new
    if kind == .signal { listeners[Int32(truncatingIfNeeded: handle), default: []].append(new) }
  }

  /// Returns false if the signal is to be sent for real, since the process handles or ignores it.
  func raise(_ signal: Int32) -> Bool {
    let active = listeners[signal, default: []].filter {
      $0.hasBeenActivated && $0.boot === run.boot
    }
    if active.isEmpty && stillwater_is_fatal_signal(signal) {
      let name = "signal \(signal) (\(String(cString: strsignal(signal))))"
      run.stop(
        with: .fatalSignal(
          name, cause: "nothing handles", by: Party(run.caller, "sent it", .here),
          cure: "Activate its signal source before it can be sent, or ignore it until then."))
      return true
    }
    guard listeners[signal] != nil else { return false }
    for source in active { source.merge(1) }
    run.offerPoint()
    return true
  }

  func dropPendingWork() {
    for source in sources.values where source.boot == nil { source.stop() }
  }

  private func handBackProcessWork() {
    for (address, source) in sources where source.belongsToProcess {
      source.handBack()
      sources[address] = nil
    }
  }

  /// The last reference to an object is going. A source stops, without its cancel handler.
  func forget(_ object: UnsafeMutableRawPointer) {
    sources.removeValue(forKey: object)?.stop()
  }
}
