/// One life of a host, from its start to its crash. The work that its code starts belongs to it too.
package final class Boot {
  /// The machine that this is a life of. It means nothing to the kernel.
  package unowned(unsafe) let machine: AnyObject
  package var hasCrashed: Bool = false
  package var isPaused: Bool = false
  /// What the crash has cut off. Releasing it would run the `deinit`s of a program that is gone.
  package var remains: [AnyObject] = []

  package init(of machine: AnyObject) {
    self.machine = machine
  }
}
