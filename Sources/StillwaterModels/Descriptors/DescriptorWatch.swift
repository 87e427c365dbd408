import CInterpose
import StillwaterRuntime

/// What a Dispatch read or write source watches.
final class DescriptorWatch {
  private let file: OpenFile
  private let asked: Readiness
  /// Dispatch stops watching a descriptor that has hung up.
  private var isOver: Bool = false

  /// `nil` for any other source, and for a descriptor that is not the run's.
  init?(_ kind: StillwaterSourceKind, of handle: UInt, in run: RunHandle) {
    guard kind == .read || kind == .write,
      let file = DescriptorModel.ifUsed(in: run)?[Int32(truncatingIfNeeded: handle)]
    else { return nil }
    (self.file, asked) = (file, kind == .read ? .input : .output)
  }

  var isReady: Bool {
    !isOver && !file.descriptors.isEmpty && !file.readiness(for: asked).isEmpty
  }

  /// See `DescriptorWaits.observe`.
  func onChange(_ look: @escaping () -> Bool) {
    file.run.model(DescriptorModel.self).waits.observe(look)
  }

  /// Returns the source's `data`.
  func takeEvent() -> UInt {
    file.user = file.run.caller
    let estimate = asked == .input ? file.estimateUnread() : 1
    isOver = file.readiness(for: []).contains(.hangUp) && (asked == .output || estimate == 0)
    return UInt(estimate)
  }
}
