import CInterpose
import StillwaterRuntime

/// The operations that a run has queued, so that one which never starts is a leak.
///
/// An `OperationQueue` tells Dispatch nothing about an operation that is not ready. But it makes a
/// work item for each as it is added, and that item's group empties once it has run.
final class OperationModel: ModelBase, Model {
  private var added: [(group: UnsafeMutableRawPointer, place: Place, isOfHost: Bool)] = []

  private var isAwaited: Bool = false

  deinit {
    dropPendingWork()
  }

  var neverRan: [Party] {
    added.filter { !$0.isOfHost && !stillwater_group_is_empty($0.group) }
      .map { Party(name: "an operation", state: "never ran", place: $0.place) }
  }

  var stallAdvice: String? {
    guard !neverRan.isEmpty, !isAwaited else { return nil }
    return """
      An OperationQueue stops for good at an operation that an earlier run left unfinished, so give \
      each run a queue of its own.
      """
  }

  /// Whether a library's wait for a condition is Foundation's, for an operation that the run has yet to perform.
  func explainsWait(from callers: StillwaterCallers) -> Bool {
    let isForOwn =
      Toolchain.isInFoundation(callers.first)
      && added.reversed().contains { !stillwater_group_is_empty($0.group) }
    isAwaited = isAwaited || isForOwn
    return isForOwn
  }

  func dropPendingWork() {
    for (group, _, _) in added { stillwater_object_release(group) }
    added = []
  }

  /// `code` is the address of the work item's block.
  func addIfOperation(_ item: UnsafeMutableRawPointer, code: UInt) {
    guard Toolchain.isInFoundation(code), let group = stillwater_work_item_group(item)
    else { return }
    stillwater_object_retain(group)
    added.append((group, .queued(stillwater_calling_frames()), run.boot != nil))
  }
}
