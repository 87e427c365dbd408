import Foundation
import StillwaterRuntime

/// `swift run GeneratedPrograms COUNT [FIRST_SEED]` compares Stillwater with the real runtime on seeded
/// programs. It shrinks and prints each one that shows a problem.
@main struct GeneratedPrograms {
  static func main() async {
    let numbers = CommandLine.arguments.dropFirst().map { UInt32($0).map(UInt64.init) }
    guard (1...2).contains(numbers.count), let count = numbers[0],
      let first = numbers.count == 2 ? numbers[1] : 1
    else {
      print("Usage: swift run GeneratedPrograms COUNT [FIRST_SEED]")
      exit(2)
    }
    guard Timeline.controlsDispatch else {
      print("These programs use Dispatch, so they need interposition.")
      exit(2)
    }
    exit(await tryPrograms(seeds: first..<first + count) ? 0 : 1)
  }

  @concurrent private static func tryPrograms(seeds: Range<UInt64>) async -> Bool {
    var proofs: [Trial.Proof: Int] = [:]
    var problemCount = 0
    for seed in seeds {
      let trial = Trial(program: ProgramMaker.program(seed: seed), seed: seed)
      do {
        proofs[try await trial.perform(), default: 0] += 1
      } catch {
        problemCount += 1
        let (program, problem) = await shrink(trial, showing: error)
        print("\nSeed \(seed): \(problem.kind.rawValue)")
        print((program.outline + [problem.details]).joined(separator: "\n"))
      }
      if seed % 500 == 0 { print("Seed \(seed) is done.") }
      fflush(nil)
    }
    print(
      """
      \(seeds.count) programs, \(problemCount) with a problem. \(proofs[.complete] ?? 0) searched \
      completely, \(proofs[.found] ?? 0) in part, \(proofs[.undecided] ?? 0) undecided.
      """)
    return problemCount == 0
  }

  private static func shrink(_ trial: Trial, showing problem: Trial.Problem) async
    -> ([Action], Trial.Problem)
  {
    for program in trial.program.simplifications {
      // The real outcome that was missed may be a rare one.
      let realRuns = problem.kind == .missedOutcome ? 1_000 : 0
      let smaller = Trial(program: program, seed: trial.seed, realRuns: realRuns)
      do {
        _ = try await smaller.perform()
      } catch {
        if error.kind == problem.kind { return await shrink(smaller, showing: error) }
      }
    }
    return (trial.program, problem)
  }
}
