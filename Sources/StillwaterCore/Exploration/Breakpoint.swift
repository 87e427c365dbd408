import CInterpose
import StillwaterRuntime
import StillwaterSearch

/// Stops a debugger before one row of a failure's trace. Rows are numbered only once a run has ended, so it takes another.
@available(Stillwater 1, *)
struct Breakpoint {
  let row: Int
  let body: Body

  func stop(in failure: Simulation.Failure?, seed: UInt64) async {
    guard let failure, let step = failure.report.step(ofRow: row),
      let token = try? Token(decoding: failure.token),
      case .constraints(let constraints) = token.schedule
    else { return warn("the replay gave no trace with such a step") }
    guard stillwater_is_debugged() else { return warn("no debugger is attached") }
    var conditions = RunConditions()
    conditions.seed = seed
    body.settings.stepToBreakAt = step
    defer { body.settings.stepToBreakAt = nil }
    _ = await body.run(
      under: Replay(constraints), conditions.replaying(token.conditions), for: .trace())
  }

  private func warn(_ reason: String) {
    writeToStandardError(
      "\(body.settings.title): warning: STILLWATER_BREAK=\(row) did nothing, since \(reason).\n")
  }
}
