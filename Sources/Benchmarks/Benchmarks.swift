import Foundation
import Stillwater
import Testing

/// Prints each measurement beside its baseline. See `docs/performance.md`.
@main enum Benchmarks {
  static let usage: String = """
    usage: swift run Benchmarks [--tiny] [--row=WORD] [speed | go | outside | scale | workers | corpus | strategies | repeating]
      --tiny   only show that everything runs; the figures mean nothing
      --row    measure only the rows with this word
      corpus   print the default search's runs to each known bug (not run by default)
      strategies   the same for every strategy, which is slow
      repeating    the time to each of those bugs without Stillwater
    """

  nonisolated static func main() async throws {
    if TestsInWorkers.count > 0 { await __swiftPMEntryPoint() as Never }
    var arguments: [String] = Array(CommandLine.arguments.dropFirst())
    if arguments.first == "--child" { return await runChild(Array(arguments.dropFirst())) }
    let row: String? = arguments.first { $0.hasPrefix("--row=") }
    let size: Size = Size(
      isTiny: arguments.contains("--tiny"), wantedRow: row?.replacing("--row=", with: ""))
    arguments.removeAll { $0 == "--tiny" || $0 == row }

    let usual: [String] = ["speed", "go", "outside", "scale", "workers"]
    let groups: [String] = arguments.isEmpty ? usual : arguments
    guard groups.allSatisfy((usual + ["corpus", "strategies", "repeating"]).contains) else {
      print(usage)
      exit(2)
    }
    if groups.contains(where: usual.contains) { Row.printHeader() }
    if groups.contains("speed") {
      await measureSpeed(size)
      try await measureRequests(size)
      try await measureFiles(size)
      try await measureCluster(size)
      await measureHistory(size)
    }
    if groups.contains("go") { try await measureAgainstGo(size) }
    if groups.contains("outside") { try measureOutside(size) }
    if groups.contains("workers") { try await measureWorkers(size) }
    if groups.contains("scale") { try measureScale(size) }
    if groups.contains("corpus") { await measureCorpus(size, comparingStrategies: false) }
    if groups.contains("strategies") { await measureCorpus(size, comparingStrategies: true) }
    if groups.contains("repeating") { try Repeating.printTable(size) }
  }

  /// Peak memory belongs to a whole process, so some work is measured in one of its own.
  private static func runChild(_ arguments: [String]) async {
    let count: Int = arguments.last.flatMap(Int.init) ?? 1
    if arguments.first == "outside" {
      await simulate { _ in }
      await printOutsideTimes(count: count)
    } else if arguments.first == "repeat", arguments.count == 3 {
      await Repeating.repeatProgram(named: arguments[1], for: .milliseconds(count))
    } else if let load: Load = Load.all.first(where: { $0.name == arguments.first }) {
      await load.printCost(count: count)
    }
  }
}
