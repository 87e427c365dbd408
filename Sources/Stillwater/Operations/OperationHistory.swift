import StillwaterRuntime
import StillwaterSearch
import Synchronization

/// Records calls to a system, such as a cluster of hosts, and checks them against a model of it.
///
/// The calls are right if the model gives their replies in some order, one at a time, that keeps what finished before what.
@available(Stillwater 1, *)
public final class OperationHistory<Command: Sendable, Reply: Sendable & Equatable>: Sendable {
  private struct Entry {
    let command: Command
    let caller: String
    let begin: Int
    /// `nil` unless it has returned.
    var outcome: (reply: Reply, end: Int)?
    var error: String?
  }

  /// How many steps of the model a check may take.
  private static var workLimit: Int { 300_000 }
  private static var rowLimit: Int { 12 }

  private let record: Mutex<(entries: [Entry], clock: Int)> = Mutex(([], 0))

  /// Makes an empty history.
  public init() {}

  /// Performs `call`, and records it as `command`. If it throws, or its host crashes first, it may or may not have taken effect.
  @discardableResult
  public func record(
    _ command: Command, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ call: () async throws -> Reply
  ) async rethrows -> Reply {
    let (timeline, location) = (
      Timeline.current, SourceLine(fileID: fileID, filePath: filePath, line: line)
    )
    let caller = timeline?.callerName ?? ""
    let index = record.withLock { record in
      record.clock += 1
      record.entries.append(Entry(command: command, caller: caller, begin: record.clock))
      return record.entries.count - 1
    }
    let note = { (text: () -> String) in
      if timeline?.wantsTrace == true { timeline?.note(text(), at: location) }
    }
    note { "calls \(describe(command))" }
    do {
      let reply = try await call()
      record.withLock { record in
        record.clock += 1
        record.entries[index].outcome = (reply, record.clock)
      }
      note { "gets \(describe(reply)) from \(describe(command))" }
      return reply
    } catch {
      record.withLock { $0.entries[index].error = "\(type(of: error))" }
      note { "gives \(describe(command)) up" }
      throw error
    }
  }

  /// Fails the test unless `model`, beginning with the state `initial`, explains the calls so far.
  ///
  /// A check that would take too long fails as a misuse. It goes much further if `State` is `Hashable`.
  public func expectLinearizable<State>(
    from initial: State, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    _ model: (_ state: inout State, _ command: Command) -> Reply
  ) {
    let (entries, location) = (
      record.withLock(\.entries), SourceLine(fileID: fileID, filePath: filePath, line: line)
    )
    var states = StateTable(beginningWith: initial)
    var linearizer = Linearizer(
      entries.map { Linearizer.Call(begin: $0.begin, end: $0.outcome?.end) })
    let verdict = linearizer.search(limit: Self.workLimit) { number, call in
      var state = states[number]
      let reply = model(&state, entries[call].command)
      return entries[call].outcome.map { $0.reply == reply } == false
        ? nil : states.number(of: state)
    }
    switch verdict {
    case .explained: break
    case .tooLarge:
      let unsureCount = entries.count { $0.outcome == nil }
      let cures =
        ["Record fewer calls at once, or keep a history for each key."]
        + (states.canCompare ? [] : ["Make the state `Hashable`."])
      reportFailure(
        .misuse,
        "This history is too large to check: \(counted(entries.count, "call")), \(unsureCount) of them with no reply. \(cures.joined(separator: " "))",
        at: location)
    case .unexplained(let order, let stuck):
      var state = initial
      for call in order { _ = model(&state, entries[call].command) }
      let reply = model(&state, entries[stuck].command)
      reportFailure(
        .assertion, Self.report(of: entries, stuckAt: stuck, after: order, modelGives: reply),
        at: location)
    }
  }

  private static func report(
    of entries: [Entry], stuckAt stuck: Int, after order: [Int], modelGives reply: Reply
  ) -> String {
    let end = entries[stuck].outcome?.end ?? 0
    let earlier = entries.indices.filter { entries[$0].begin < end }
    let shown = Set(earlier.suffix(rowLimit) + [stuck]).sorted()
    let rows = shown.map { index in
      let entry = entries[index]
      return CallTable.Row(
        caller: entry.caller, call: describe(entry.command),
        result: entry.outcome.map { describe($0.reply) } ?? entry.error.map {
          "unknown: threw \($0)"
        } ?? "unknown: no reply",
        begin: entry.begin, end: entry.outcome?.end)
    }
    let omitted =
      earlier.count > shown.count
      ? ["  (\(counted(earlier.count - shown.count, "earlier call")) not shown)"] : []
    let last = order.suffix(4).map { describe(entries[$0].command) }
    let lead =
      order.isEmpty
      ? "At the start"
      : "After the longest order that fits, which ends with \(last.joined(separator: ", "))"
    let why =
      "\(lead), the model gives \(describe(reply)) for \(describe(entries[stuck].command)), and not \(entries[stuck].outcome.map { describe($0.reply) } ?? "")."
    return ([CallTable.verdict] + omitted + CallTable(rows).lines + [why]).joined(separator: "\n")
  }
}

/// Numbers the states of a model, so that a check can tell when it has come to one again.
private struct StateTable<State> {
  let canCompare: Bool = State.self is any Hashable.Type
  private var states: [State] = []
  private var numbers: [AnyHashable: Int] = [:]

  init(beginningWith first: State) {
    _ = number(of: first)
  }

  subscript(number: Int) -> State { states[number] }

  mutating func number(of state: State) -> Int {
    if canCompare, let key = state as? AnyHashable {
      if let known = numbers[key] { return known }
      numbers[key] = states.count
    }
    states.append(state)
    return states.count - 1
  }
}
