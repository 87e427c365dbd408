/// A task-local value that a run's detached tasks and queue blocks read as if they had inherited it.
///
/// Swift Testing finds the current test through such a value. Without it, a failed `#expect` in a
/// callback would belong to no test.
@available(Stillwater 1, *)
package struct LentTaskLocal {
  let key: UnsafeMutableRawPointer
  /// Initializes the memory that `TaskLocal.get()` returns its result in.
  let copyValue: (UnsafeMutableRawPointer) -> Void

  /// Takes the current value of the first task-local that `read` asks for.
  package init?(readBy read: () -> Void) {
    guard let key = Capture.keyOfTaskLocal(readBy: read),
      let local = Unmanaged<AnyObject>.fromOpaque(key).takeUnretainedValue() as? any Lendable
    else { return nil }
    self.key = key
    copyValue = local.makeCopier()
  }
}

private protocol Lendable {
  func makeCopier() -> (UnsafeMutableRawPointer) -> Void
}

extension TaskLocal: Lendable {
  fileprivate func makeCopier() -> (UnsafeMutableRawPointer) -> Void {
    let value = get()
    return { $0.initializeMemory(as: Value.self, to: value) }
  }
}
