import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// Answers "which queue is this?" for the step in progress.
struct QueueIdentity {
  let run: RunHandle

  var innermostQueue: UnsafeMutableRawPointer? { run.caller?.lane?.queue }
  var isOnMain: Bool { isOn(stillwater_main_queue()) }

  /// Where `dispatchPrecondition` or `MainActor.assumeIsolated` would trap, this fails the run.
  func check(_ check: StillwaterQueueCheck, queue: UnsafeMutableRawPointer) {
    let (holds, expectation) =
      switch check {
      case .on: (isOn(queue), "on")
      case .barrier: (isOn(queue) && isAlone(on: queue), "as a barrier on")
      case .notOn: (!isOn(queue), "anywhere but on")
      }
    if holds { return }
    let isMain = queue == stillwater_main_queue()
    let label = isMain ? "main" : "\"\(String(cString: stillwater_queue_label(queue)))\""
    let actual = run.caller?.lane?.name ?? "no queue"
    run.halt(
      with: Finding(
        .assertion,
        "Code that must run \(expectation) \(label) ran on \(actual). For real, this traps.",
        parties: [Party(run.caller, "checked its queue", .here)]))
  }

  private func isOn(_ queue: UnsafeMutableRawPointer) -> Bool {
    let held = run.caller?.heldLanes.compactMap(\.queue) ?? []
    return held.contains { sequence(first: $0, next: stillwater_object_target).contains(queue) }
  }

  private func isAlone(on queue: UnsafeMutableRawPointer) -> Bool {
    stillwater_queue_is_serial(queue) || run.model(QueueModel.self).lane(of: queue).holder != nil
  }
}

extension Lane {
  fileprivate var queue: UnsafeMutableRawPointer? { kind == .actor ? nil : counterpart }
}
