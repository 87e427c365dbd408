import StillwaterSearch

/// One run of a pure model: agents that each take a number of steps.
struct Interleaving {
  /// The agents, from one, in the order of their steps.
  private(set) var order: [Int] = []
  private var recorder = ScheduleRecorder()

  var constraints: [Constraint] { recorder.constraints }

  init(of steps: [Int], under strategy: any SearchStrategy) {
    var ready = steps.indices.map {
      Option(at: Moment(agent: .root.followed(by: $0 + 1)), agent: $0 + 1, parent: 0, step: $0)
    }
    while !ready.isEmpty {
      let pick = ready.withUnsafeBufferPointer { options in
        let decision = Decision(
          .step, count: options.count, options: options, at: options[0].moment)
        let pick = options.count == 1 ? 0 : strategy.pick(decision)
        if pick != 0 { recorder.record(pick, at: decision) }
        return pick
      }
      var option = ready.remove(at: pick)
      order.append(option.agent)
      option.moment.job += 1
      option.step = steps.count + order.count
      if option.moment.job < steps[option.agent - 1] { ready.append(option) }
    }
  }
}

/// Keeps the first few agents back for as long as any other can run.
final class Starving: SearchStrategy {
  let attention = Attention.none
  private let count: Int

  init(_ count: Int) {
    self.count = count
  }

  func beginRun() -> Bool { true }
  func pick(_ decision: Decision) -> Int { decision.options.firstIndex { $0.agent > count } ?? 0 }
  func endRun() {}
}
