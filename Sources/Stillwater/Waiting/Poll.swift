/// One call of `eventually`, `always` or `never`: when to look, and what each look means.
@available(Stillwater 1, *)
struct Poll {
  enum Goal {
    case eventually
    case always
    case never
  }

  /// What one evaluation of the condition found.
  enum Look {
    case condition(Bool)
    case comparison(isEqual: Bool, actual: Any, expected: Any)
    case threw(any Error)

    init<Value: Equatable>(comparing actual: Value, with expected: Value) {
      self = .comparison(isEqual: actual == expected, actual: actual, expected: expected)
    }
  }

  private let goal: Goal
  private let duration: Duration
  private let location: SourceLine
  private let stopwatch: Stopwatch = Stopwatch()
  private let caller: Blame = .callerSince(.current)

  init(_ goal: Goal, _ duration: Duration, _ fileID: String, _ filePath: String, _ line: Int) {
    self.goal = goal
    self.duration = duration
    location = SourceLine(fileID: fileID, filePath: filePath, line: line)
  }

  func perform(
    isolation: isolated (any Actor)? = #isolation, _ look: () async throws -> Look
  ) async {
    guard isValid(timeout: duration, at: location) else { return }
    let timeline: Timeline? = Timeline.current
    let wasObserving: Bool = timeline?.setObserving(true) ?? false
    defer { _ = timeline?.setObserving(wasObserving) }

    var pace: Pace = Pace(in: timeline, timeout: duration)
    while true {
      let isLast: Bool = pace.isTimeUp
      let found: Look
      do {
        found = try await look()
      } catch {
        if Task.isCancelled { return }
        found = .threw(error)
      }
      if conclude(from: found, isLast: isLast && !Task.isCancelled) { return }
      if !Task.isCancelled { await pace.waitForNextLook() }
      if Task.isCancelled { return }
    }
  }

  func performBlocking(_ look: () throws -> Look) {
    guard mayBlock(at: location), isValid(timeout: duration, at: location) else { return }
    func isOver(isLast: Bool) -> Bool {
      do {
        return conclude(from: try look(), isLast: isLast)
      } catch {
        return conclude(from: .threw(error), isLast: isLast)
      }
    }
    guard let timeline: Timeline = Timeline.current else {
      return block(for: duration, until: isOver)
    }
    let wasObserving: Bool = timeline.setObserving(true)
    defer { _ = timeline.setObserving(wasObserving) }
    var pace: Pace = Pace(in: timeline, timeout: duration)
    while !isOver(isLast: pace.isTimeUp) { pace.blockUntilNextLook() }
  }

  /// Returns whether the poll is over, and reports it if it has failed.
  private func conclude(from look: Look, isLast: Bool) -> Bool {
    let isWanted: Bool =
      switch look {
      case .condition(let isTrue), .comparison(let isTrue, _, _): goal == .never ? !isTrue : isTrue
      case .threw: false
      }
    let isDecided: Bool = goal == .eventually ? isWanted : !isWanted
    let isOver: Bool = isLast || isDecided
    if isOver && !isWanted {
      reportFailure(
        .assertion, "Expected \(wish(for: look)), but \(fact(of: look)).", at: location,
        blaming: caller)
    }
    return isOver
  }

  private func wish(for look: Look) -> String {
    var subject: String = "the condition"
    var state: String = "true"
    if case .comparison(_, _, let expected) = look {
      (subject, state) = ("the value", describe(expected))
    }
    return switch goal {
    case .eventually: "\(subject) to become \(state) within \(format(duration))"
    case .always: "\(subject) to stay \(state) for \(format(duration))"
    case .never: "\(subject) never to be \(state) for \(format(duration))"
    }
  }

  private func fact(of look: Look) -> String {
    let fact: String =
      switch look {
      case .condition(let isTrue): "it was \(isTrue)"
      case .comparison(_, let actual, _): "it was \(describe(actual))"
      case .threw(let error): "it threw \(describe(error))"
      }
    return goal == .eventually ? "at the end \(fact)" : "after \(format(stopwatch.elapsed)) \(fact)"
  }
}

/// When a poll looks: at each idle moment of a simulation, or with a backoff in real time.
@available(Stillwater 1, *)
private struct Pace {
  private let timeline: Timeline?
  private let deadline: Int64
  private var backoff: Backoff
  private var hasWaited: Bool = false

  init(in timeline: Timeline?, timeout: Duration) {
    self.timeline = timeline
    deadline = timeline?.deadline(after: timeout) ?? 0
    backoff = Backoff(timeout: timeout)
  }

  /// Whether a look that begins now is the last.
  var isTimeUp: Bool {
    guard let timeline else { return backoff.isTimeUp }
    return hasWaited && timeline.elapsed >= deadline
  }

  mutating func waitForNextLook(isolation: isolated (any Actor)? = #isolation) async {
    if let timeline {
      // The first look may have started work, such as a lazy load, that wakes no poll by itself.
      await timeline.nextIdle(by: hasWaited ? deadline : timeline.elapsed)
    } else {
      try? await pause(for: backoff.nextPause())
    }
    hasWaited = true
  }

  mutating func blockUntilNextLook() {
    guard let timeline else { return }
    timeline.block { timeline.whenIdle(by: hasWaited ? deadline : timeline.elapsed, $0) }
    hasWaited = true
  }
}
