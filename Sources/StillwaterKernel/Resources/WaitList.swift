/// The agents that are blocked on one semaphore, group, condition or lock, oldest first.
///
/// The model of the primitive decides when they go on.
package final class WaitList: Resource {
  /// For a real lock, which may change hands with no captured call. It is asked in place of `holder`.
  package var findHolder: (() -> Agent?)?
  var line: Deque<Agent> = Deque()

  package override var blocker: Agent? { holder ?? findHolder?() }
  package var first: Agent? { line.first }
  package var waiting: ArraySlice<Agent> { line.elements }

  func remove(_ agent: Agent) {
    let index = first === agent ? 0 : line.lastIndex { $0 === agent }
    if let index { line.remove(at: index) }
  }
}
