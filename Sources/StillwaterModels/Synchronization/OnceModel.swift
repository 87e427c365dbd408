import StillwaterKernel
import StillwaterRuntime

/// `pthread_once`. The real call would wait for ever for a step that is parked in the initializer.
final class OnceModel: ModelBase, Model {
  /// The holder of each list is the agent that is in the real call.
  private lazy var lists: WaitLists = WaitLists(named: "a pthread_once", in: run)

  /// Returns when the caller may make the real call.
  func begin(_ once: UnsafeRawPointer) {
    let list = lists.list(for: once)
    while let holder = list.holder, holder.state != .finished, run.wait(in: list) {}
    list.holder = run.caller
  }

  func end(_ once: UnsafeRawPointer) {
    guard let list = lists[once] else { return }
    list.holder = nil
    run.wakeAll(in: list)
  }
}
