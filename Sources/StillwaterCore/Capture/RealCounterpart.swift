import CInterpose
import Dispatch
import Synchronization

/// The real thing behind a lane. A step holds it while it runs, because tests that are not
/// simulated may be using the same queue or actor at the same time.
@available(Stillwater 1, *)
enum RealCounterpart {
  case none
  case main
  case queue(UnsafeMutableRawPointer)
  case globalQueue(UnsafeMutableRawPointer)
  case actor(UnsafeMutableRawPointer)
}

@available(Stillwater 1, *)
extension Run {
  func performHoldingRealCounterpart(_ step: Step, on lane: Lane) {
    completeDeparture(from: lane)
    let context: UnsafeMutableRawPointer = unsafeBitCast(step, to: UnsafeMutableRawPointer.self)
    switch lane.real {
    case .none, .globalQueue:
      performCaptured(step)
    case .main:
      performHoldingMain(step)
    case .actor(let actor):
      heartbeat.enter(.realCounterpart)
      switch stillwater_with_actor_locked(actor, performStep, context, ActorTurn.lend) {
      case .returned: break
      case .abandoned: stillwater_abandon_stack()
      case .contended: ActorTurn.of(actor).borrow(for: context)
      }
    case .queue(let queue):
      #if INTERPOSED
        // A real `sync` would wait for the main thread, which is the very thing we hold.
        if lane.leadsToMain { return performHoldingMain(step) }
        heartbeat.enter(.realCounterpart)
        guard stillwater_with_queue_held(queue, step.isBarrier, performStep, context) else {
          stillwater_abandon_stack()
        }
      #endif
    }
  }

  private func performHoldingMain(_ step: Step) {
    guard let lease: MainQueueLease = shift?.mainQueueLease else { return }
    heartbeat.enter(.realCounterpart)
    lease.beginStep()
    if heartbeat.isSeized { lease.release() }
    performCaptured(step)
    lease.endStep()
  }
}

@available(Stillwater 1, *)
private func performStep(_ context: UnsafeMutableRawPointer) {
  let step: Step = unsafeBitCast(context, to: Step.self)
  step.run.performCaptured(step)
}

/// How a step gets an actor that a real thread is using: a job waits in the actor's real mailbox,
/// and when its turn comes, keeps the actor locked while the step runs on the step's own thread.
@available(Stillwater 1, *)
private final class ActorTurn: Sendable {
  private static let all: Mutex<[UInt: ActorTurn]> = Mutex([:])

  private let granted: DispatchSemaphore = DispatchSemaphore(value: 0)
  private let returned: DispatchSemaphore = DispatchSemaphore(value: 0)

  static func of(_ actor: UnsafeMutableRawPointer) -> ActorTurn {
    let key: UInt = UInt(bitPattern: actor)
    return all.withLock { (all: inout [UInt: ActorTurn]) in
      let turn: ActorTurn = all[key] ?? ActorTurn()
      all[key] = turn
      return turn
    }
  }

  static let lend: @convention(c) @Sendable (UnsafeMutableRawPointer) -> Void = { actor in
    let turn: ActorTurn = ActorTurn.of(actor)
    turn.granted.signal()
    turn.returned.wait()
  }

  func borrow(for step: UnsafeMutableRawPointer) {
    granted.wait()
    let didReturn: Bool = stillwater_call_abandonable(performStep, step)
    returned.signal()
    if !didReturn { stillwater_abandon_stack() }
  }
}

@available(Stillwater 1, *)
extension StillwaterExecutor {
  static var generic: StillwaterExecutor { StillwaterExecutor() }

  nonisolated(unsafe) static let main: StillwaterExecutor = StillwaterExecutor(
    MainActor.sharedUnownedExecutor)

  init(_ executor: UnownedSerialExecutor) {
    self = unsafeBitCast(executor, to: StillwaterExecutor.self)
  }

  var isMain: Bool { identity == Self.main.identity }
}
