import BugCorpus
import Foundation
import Stillwater

/// Prints the mean runs to the first bug over twenty seeds, and in brackets how many seeds found it,
/// if not all. The last columns are the default search's worst seed, and its runs of the fixed twin.
func measureCorpus(_ size: Size, comparingStrategies: Bool) async {
  let all: [(name: String, strategy: Explorer.Strategy)] = [
    ("Random", .random), ("PCT-3", .pct(depth: 3)), ("POS", .pos), ("URW", .urw),
    ("Pile-up", .pileUp), ("Default", .portfolio),
  ]
  let strategies = all.suffix(comparingStrategies ? all.count : 1)
  let seeds: Range<UInt64> = 0..<(size.isTiny ? 1 : 20)
  let titles: [String] = ["Program"] + strategies.map(\.name) + ["Default, worst", "Twin"]
  print(
    "| \(titles.joined(separator: " | ")) |\n|\(String(repeating: "---|", count: titles.count))")

  for program: Program in Program.buggy where size.wantedRow.map(program.name.contains) != false {
    var cells: [String] = [program.name]
    var found: [Int] = []
    for (_, strategy) in strategies {
      found = []
      // A miss takes every run, so a strategy that misses three times in a row is not tried further.
      for seed: UInt64 in seeds where seed < 3 || !found.isEmpty {
        let outcome: Explorer.Outcome = await program.search(
          strategy, runs: size(1_000), seed: seed)
        if outcome.failure?.kind == program.kind { found.append(outcome.runs) }
      }
      let mean: Int = Int((Double(found.reduce(0, +)) / Double(max(1, found.count))).rounded())
      let suffix: String = found.count < seeds.count ? " (\(found.count))" : ""
      cells.append(found.isEmpty ? "missed" : "\(mean)\(suffix)")
    }
    let twin: Explorer.Outcome = await program.search(isFixed: true, runs: size(1_000))
    cells.append(found.max().map(String.init) ?? "missed")
    cells.append(twin.failure == nil ? "clean in \(twin.runs)" : "**flagged**")
    print("| \(cells.joined(separator: " | ")) |")
    fflush(nil)
  }
}
