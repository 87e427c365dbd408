/// One statement of a generated program. Any list of them is a correct program.
struct Action: Equatable, Sendable {
  enum Actor: CaseIterable {
    case plain, global, main, ownExecutor
  }

  enum Queue: CaseIterable {
    case serial, firstOnSerial, secondOnSerial, concurrent, barrier, global, main
  }

  enum Start: CaseIterable {
    case inheriting, detached, immediate, onGlobalActor, preferring
  }

  enum Kind: Equatable {
    // These can be anywhere.
    /// Adds the action's number to the outcome.
    case mark
    /// The same, with whether the task is cancelled.
    case check
    case locked
    case mutex
    case queued(HandOver, Queue)
    case thread
    /// A thread whose run loop performs the children, from a timer.
    case runLoop
    /// Waits on a condition for a thread that performs the children.
    case condition
    /// Two threads wait for a signal each, and mark as they get it.
    case twoWaiters
    /// A block that performs the children reads a weak reference, while the caller lets its object go. That marks
    /// from its `deinit`.
    case weakReference(Queue)
    /// Performs the children under a read-write lock that puts writers first.
    case readWrite(isWrite: Bool)
    case threadSleep
    /// Performs each child as an iteration.
    case loop
    /// Waits, with a timeout, for a block that performs the children.
    case timedWait
    /// Lets go of an object whose `deinit` is on the global actor, and marks.
    case isolatedDeinit
    // This is anywhere but on a queue.
    case sync(Queue)
    // These are only in async code.
    case yield
    case sleep(hasTolerance: Bool)
    case call(Actor)
    /// It is cancelled, if at all, and awaited at the end of the list that it is in.
    case task(Start, TaskPriority?, isCancelled: Bool)
    /// Each child is a task of the group.
    case group(cancelsAfterFirst: Bool)
    /// The same in a discarding group, whose first child then throws.
    case failingGroup
    /// Is resumed by a block that performs the children.
    case continuation(Queue)
    /// The first child is the `async let`, and the rest run beside it.
    case asyncLet
    case preferring
    /// Marks if it is cancelled during the children.
    case handler
    case taskLocal
    /// A task performs each child and then yields it. The caller marks each that it gets.
    case stream
  }

  let kind: Kind
  let number: Int
  var children: [Action] = []
}

extension [Action] {
  var outline: [String] {
    flatMap { action in
      let name = "\(action.kind)".replacing("GeneratedPrograms.", with: "")
      return ["\(action.number) \(name)"] + action.children.outline.map { "  \($0)" }
    }
  }

  /// The programs that are one action shorter.
  var simplifications: [[Action]] {
    indices.flatMap { index in
      let children = self[index].children
      let inner = children.simplifications.map {
        [Action(kind: self[index].kind, number: self[index].number, children: $0)]
      }
      let replacements = [[]] + (children.isEmpty ? [] : [children]) + inner
      return replacements.map { Array(self[..<index] + $0 + self[(index + 1)...]) }
    }
  }
}
