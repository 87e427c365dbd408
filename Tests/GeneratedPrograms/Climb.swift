import StillwaterRuntime
import StillwaterSearch
import TestSupport

/// Looks for the schedule of one known outcome, which may be too deep for a blind search to meet.
///
/// Each run keeps some first picks of the run that has come closest, and then picks at random. It
/// is offered only the points that a user's search would be.
final class Climb: SearchStrategy {
  let attention = Attention.shared

  private var random: Generator
  private var best: (picks: [Int], score: Int) = ([], 0)
  private var picks: [Int] = []
  private var keptCount = 0
  private var runCount = 0

  private init(seed: UInt64) {
    random = Generator(seed: seed)
  }

  @concurrent static func reaches(
    _ wanted: String, in program: [Action], runs limit: Int, drift: Duration, seed: UInt64
  ) async -> Bool {
    await withTaskExecutorPreference(RunQueue.shared) {
      let climb = Climb(seed: seed)
      let runs = climb.makeRuns(drift: drift)
      while runs.prepare(), runs.count < limit {
        let (run, outcome) = (runs.makeRun(), Log<String>())
        await withUnsafeContinuation { done in
          run.start(resuming: done) {
            outcome.add(await Interpreter.outcome(of: program))
            run.noteBodyReturned()
          }
        }
        runs.add(run)
        guard run.hasPassed else { return false }
        if outcome.entries == [wanted] { return true }
        climb.score(zip(outcome.text, wanted).prefix(while: ==).count)
      }
      return false
    }
  }

  func beginRun() -> Bool {
    runCount += 1
    // The closest run may be in a dead end.
    if runCount % 1_000 == 0 { best = ([], 0) }
    (picks, keptCount) = ([], random.next(below: best.picks.count + 1))
    return true
  }

  func pick(_ decision: Decision) -> Int {
    let pick =
      picks.count < keptCount ? best.picks[picks.count] : random.next(below: decision.count)
    picks.append(min(pick, decision.count - 1))
    return picks[picks.count - 1]
  }

  func endRun() {}

  private func score(_ score: Int) {
    if score >= best.score { best = (picks, score) }
  }

  private func makeRuns(drift: Duration) -> RunSeries {
    var conditions = RunConditions()
    (conditions.sharing, conditions.isPatient) = (Sharing(watchesEveryRun: true), false)
    conditions.drift = Int64(drift / .nanoseconds(1))
    let settings = RunSettings(
      location: SourceLine(fileID: #fileID, filePath: #filePath, line: #line),
      leftovers: .fail, stepLimit: 100_000, watchdogLimit: .seconds(2), reportLateUse: { _ in })
    return RunSeries(self, settings: settings, conditions: conditions)
  }
}
