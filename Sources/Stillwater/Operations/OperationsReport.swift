import StillwaterRuntime

/// Puts the calls of a run into words.
@available(Stillwater 1, *)
struct OperationsReport {
  private static let reasonLimit: Int = 4

  let calls: [Performance.Call]
  let menu: CallMenu
  let location: SourceLine

  var table: String {
    let rows = calls.map {
      CallTable.Row(
        caller: $0.caller, call: menu.labels[$0.kind],
        result: $0.outcome?.result.description ?? "did not return",
        begin: $0.begin, end: $0.outcome?.end)
    }
    return CallTable(rows).lines.joined(separator: "\n")
  }

  /// It is a deadlock if all that is wrong is that a call still waits.
  func unexplained(by mismatches: [OrderFinder.Mismatch]) -> Finding {
    let isStuck = mismatches.allSatisfy { calls[$0.call].outcome == nil && $0.result != nil }
    let reasons = mismatches.map(reason).withoutRepeats
    let rest =
      reasons.count > Self.reasonLimit
      ? ["  \(counted(reasons.count - Self.reasonLimit, "more order")) got as far."] : []
    let verdict =
      isStuck
      ? "Deadlock: a call waits for ever, and in no order of these calls, one at a time, would it."
      : CallTable.verdict
    let lines =
      [verdict, table, "The orders that come closest:"] + reasons.prefix(Self.reasonLimit) + rest
    return Finding(isStuck ? .deadlock : .assertion, lines.joined(separator: "\n"), at: location)
  }

  /// Two runs of the same calls, one at a time, have given different results.
  func undetermined(_ kinds: [Int], giving results: [[CallResult?]]) -> Finding {
    let runs = results.enumerated().map { number, results in
      let calls = zip(kinds, results).map {
        "\(menu.labels[$0]): \($1?.description ?? "did not return")"
      }
      return "  Run \(number + 1): \(calls.joined(separator: ", "))"
    }
    let advice = """
      Make the subject afresh in `on:`, and have each operation await the work that it starts. Leave random values, \
      identifiers and shared state out of the results.
      """
    let verdict =
      "The subject is not deterministic by itself: the same calls, one at a time, gave different results."
    return Finding(
      .misuse, ([verdict] + runs).joined(separator: "\n"), at: location, advice: [advice])
  }

  private func reason(for mismatch: OrderFinder.Mismatch) -> String {
    let label = { (call: Int) in menu.labels[calls[call].kind] }
    let order = mismatch.order.map(label).joined(separator: ", ")
    let call = calls[mismatch.call]
    let deed =
      switch mismatch.result {
      case nil: "does not return"
      case .nothing: "returns"
      case .error(let error): "throws \(error)"
      case let result?: "gives \(result)"
      }
    let isAmbiguous = mismatch.order.count { calls[$0].kind == call.kind } > 1
    let which =
      !isAmbiguous ? "" : mismatch.order.last == mismatch.call ? "the last " : "an earlier "
    return
      "  \(order): \(which)\(label(mismatch.call)) \(deed)\(call.outcome.map { ", not \($0.result)" }.flatMap { call.outcome?.result == .nothing ? nil : $0 } ?? "")."
  }
}
