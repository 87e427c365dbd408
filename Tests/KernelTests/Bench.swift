import StillwaterKernel
import StillwaterSearch

/// Work that is only a name, since the kernel never looks inside.
final class Named: Work {
  let name: String
  var isWanted = true

  init(_ name: String) {
    self.name = name
  }

  func perform() {}
}

extension Agent {
  var name: String { (work as? Named)?.name ?? "?" }
}

private final class Scripted: SearchStrategy {
  let attention = Attention.all
  private var picks: ArraySlice<Int>

  init(_ picks: [Int]) {
    self.picks = picks[...]
  }

  func beginRun() -> Bool { true }
  func pick(_ decision: Decision) -> Int { picks.popFirst() ?? 0 }
  func endRun() {}
}

/// A scheduler with a record of why it stopped, which a test drives in place of the runtime.
final class Bench {
  let scheduler: Scheduler
  private(set) var events: [Stop] = []

  init(_ strategy: any SearchStrategy, stepLimit: Int = 10_000) {
    _ = strategy.beginRun()
    scheduler = Scheduler(strategy: strategy, stepLimit: stepLimit)
    scheduler.onStop = { [unowned self] in events.append($0) }
  }

  /// Takes `picks` at the first decisions, and the default after that.
  convenience init(picks: [Int] = [], stepLimit: Int = 10_000) {
    self.init(Scripted(picks), stepLimit: stepLimit)
  }

  var brokenInvariants: [String] {
    events.compactMap { if case .brokenInvariant(let text) = $0 { text } else { nil } }
  }

  var ready: [String] { scheduler.readyAgents.map(\.name) }

  func lane(_ kind: Lane.Kind) -> Lane {
    Lane(kind, in: scheduler, named: .text("lane"))
  }

  @discardableResult
  func post(_ name: String, on lane: Lane? = nil, access: Access = .shared, priority: UInt8 = 0)
    -> Agent
  {
    let agent = scheduler.spawn(Named(name))
    scheduler.post(agent, to: .begin(on: lane, access: access, priority: priority))
    return agent
  }

  /// Finishes every agent that is picked, moving the clock when none is ready.
  func drain() -> [String] {
    var order: [String] = []
    while true {
      while let agent = scheduler.next() {
        order.append(agent.name)
        agent.work?.perform()
        scheduler.endStep(isLast: true)
      }
      scheduler.clock.discardDeadTimers()
      guard !scheduler.isStopped, scheduler.clock.advance() else { return order }
      scheduler.fireDueTimers()
    }
  }
}
