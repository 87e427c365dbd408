import StillwaterSearch

/// Makes the program of a seed. Nothing blocks for what could be waiting for it, so none can deadlock.
struct ProgramMaker {
  private enum Context {
    case task
    case thread
    case queue
    /// Under a lock, or in an iteration.
    case leaf
  }

  private var random: Generator
  private var count = 0
  private var budget = 0

  static func program(seed: UInt64) -> [Action] {
    var maker = ProgramMaker(random: Generator(seed: seed))
    maker.budget = Int.random(in: 2...5, using: &maker.random)
    var actions: [Action] = []
    while maker.budget > 0 { actions += maker.list(in: .task) }
    return actions + [maker.action(.mark)]
  }

  private mutating func list(in context: Context) -> [Action] {
    (0..<pick([1, 1, 2])).map { _ in
      guard budget > 0, context != .leaf, pick([true, true, true, false]) else {
        return action(context == .task ? pick([.mark, .mark, .check]) : .mark)
      }
      budget -= 1
      let isAsync = context == .task && pick([true, true, false])
      return isAsync ? asyncAction() : blockingAction(in: context)
    }
  }

  private mutating func asyncAction() -> Action {
    let priority = pick([nil, nil, .high, .low, TaskPriority(rawValue: 20)])
    let task = Action.Kind.task(
      pick(Action.Start.allCases), priority, isCancelled: pick([true, false, false]))
    let call = Action.Kind.call(pick(Action.Actor.allCases))
    let group = Action.Kind.group(cancelsAfterFirst: pick([true, false]))
    let kind = pick([
      task, task, task, task, call, call, call, call, group, .failingGroup, .asyncLet, .preferring,
      .handler, .taskLocal, .stream, .yield, .sleep(hasTolerance: pick([true, false])),
      .continuation(pick(Action.Queue.allCases)),
    ])
    return switch kind {
    case .yield, .sleep: action(kind)
    case .continuation: action(kind, childrenIn: .queue)
    default: action(kind, childrenIn: .task)
    }
  }

  private mutating func blockingAction(in context: Context) -> Action {
    let queue = pick(Action.Queue.allCases)
    let (block, other) = (Action.Kind.queued(.block, queue), pick(HandOver.allCases))
    let sync: Action.Kind = context == .queue || queue == .main ? block : .sync(queue)
    let queued = Action.Kind.queued(other, queue)
    let (kind, inner): (Action.Kind, Context?) = pick([
      (block, .queue), (block, .queue), (sync, .queue), (sync, .queue), (queued, .queue),
      (queued, .queue), (queued, .queue), (queued, .queue), (queued, .queue),
      (pick([.thread, .runLoop]), .thread), (.locked, .leaf), (.mutex, .leaf), (.loop, .leaf),
      (pick([.timedWait, .timedWait, .condition]), .leaf), (.threadSleep, nil),
      (.isolatedDeinit, nil), (.twoWaiters, nil), (.weakReference(queue), .leaf),
      (.readWrite(isWrite: pick([true, false])), .leaf),
    ])
    return action(kind, childrenIn: inner)
  }

  private mutating func action(_ kind: Action.Kind, childrenIn context: Context? = nil) -> Action {
    count += 1
    return Action(kind: kind, number: count, children: context.map { list(in: $0) } ?? [])
  }

  private mutating func pick<Value>(_ values: [Value]) -> Value {
    values[Int.random(in: values.indices, using: &random)]
  }
}
