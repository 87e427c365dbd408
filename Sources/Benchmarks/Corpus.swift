import BugCorpus
import Foundation
import Stillwater

/// Prints the mean runs to the first bug over twenty seeds, and in brackets how many seeds found it, if not all.
/// The last columns are the default search's worst seed, its processor time, and its runs of the fixed twin.
func measureCorpus(_ size: Size, comparingStrategies: Bool) async {
  let all: [(name: String, strategy: Explorer.Strategy)] = [
    ("Random", .random), ("PCT-3", .pct(depth: 3)), ("POS", .pos),
    ("Pile-up", .pileUp), ("Default", .portfolio),
  ]
  let strategies = all.suffix(comparingStrategies ? all.count : 1)
  // The tests, and whoever tunes the search, use the seeds from zero.
  let seeds: Range<UInt64> = 1_000..<(size.isTiny ? 1_001 : 1_020)
  let titles = ["Program"] + strategies.map(\.name) + ["Default, worst", "Time", "Twin"]
  print(
    "| \(titles.joined(separator: " | ")) |\n|\(String(repeating: "---|", count: titles.count))")

  var total: Double = 0
  for program in Program.buggy where size.wants(program.name) {
    var cells = [program.name]
    var (found, time) = ([Int](), 0.0)
    for (_, strategy) in strategies {
      found = []
      let start = clock()
      // A miss takes every run, so a strategy that misses three times in a row is not tried further.
      for seed in seeds where seed < seeds.lowerBound + 3 || !found.isEmpty {
        let outcome = await program.search(strategy, runs: size.isTiny ? 2 : nil, seed: seed)
        if outcome.failure?.kind == program.kind { found.append(outcome.runs) }
      }
      time = Double(clock() - start) / Double(CLOCKS_PER_SEC) / Double(seeds.count)
      let mean = Int((Double(found.reduce(0, +)) / Double(max(1, found.count))).rounded())
      let suffix = found.count < seeds.count ? " (\(found.count))" : ""
      cells.append(found.isEmpty ? "missed" : "\(mean)\(suffix)")
    }
    total += time
    let twin = await program.search(isFixed: true, runs: size.isTiny ? 2 : nil)
    cells += [found.max().map(String.init) ?? "missed", formatSeconds(time)]
    cells.append(twin.failure == nil ? "clean in \(twin.runs)" : "**flagged**")
    print("| \(cells.joined(separator: " | ")) |")
    fflush(nil)
  }
  print("\nAll of them take \(formatSeconds(total)) for one seed.")
}
