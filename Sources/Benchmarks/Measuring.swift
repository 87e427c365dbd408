import Foundation
import StillwaterRuntime

/// How much work to do.
struct Size {
  let isTiny: Bool
  /// A word of the rows to measure, as for a profile.
  let wantedRow: String?

  var samples: Int { isTiny ? 1 : 9 }

  func wants(_ row: String) -> Bool {
    wantedRow.map(row.contains) != false
  }

  func callAsFunction(_ count: Int) -> Int {
    isTiny ? max(2, count / 1_000) : count
  }
}

/// One line of the table, as Markdown.
struct Row {
  let work: String
  let baseline: String
  /// The most that the ratio may be.
  let target: Double
  var format: (Double) -> String = formatSeconds

  static func printHeader() {
    print("| Work | Measured | Baseline | Its figure | Ratio | Target |\n|---|---|---|---|---|---|")
  }

  /// Prints the ratio of the medians.
  func report(_ measured: [Double], against reference: [Double]) {
    let (ours, theirs): (Double, Double) = (median(measured), median(reference))
    let ratio: String = String(format: "%.3g×", ours / theirs)
    let verdict: String = ours / theirs <= target ? ratio : "**\(ratio), misses**"
    let cells: [String] = [
      work, format(ours), baseline, format(theirs), verdict, String(format: "%g×", target),
    ]
    print("| \(cells.joined(separator: " | ")) |")
    fflush(nil)
  }

  /// Takes the samples in turns, so that a change in the machine's load hits both sides.
  func compare(
    _ size: Size, _ ours: () async throws -> Double, against theirs: () async throws -> Double
  ) async rethrows {
    guard size.wants(work) else { return }
    var measured: [Double] = []
    var reference: [Double] = []
    for _ in 0..<size.samples {
      measured.append(try await ours())
      reference.append(try await theirs())
    }
    report(measured, against: reference)
  }
}

func median(_ values: [Double]) -> Double {
  values.sorted()[values.count / 2]
}

/// Real seconds for each of the `count` things that `work` does.
func seconds(each count: Int, _ work: () async throws -> Void) async rethrows -> Double {
  try await ContinuousClock().measure(work) / .seconds(1) / Double(count)
}

func formatSeconds(_ seconds: Double) -> String {
  let units: [(Double, String)] = [(1, "s"), (1e-3, "ms"), (1e-6, "µs")]
  let (unit, name): (Double, String) = units.first { seconds >= 0.9995 * $0.0 } ?? (1e-9, "ns")
  return String(format: "%.3g ", seconds / unit) + name
}

func formatBytes(_ bytes: Double) -> String {
  String(format: "%.1f MB", bytes / 1_000_000)
}

struct ToolFailed: Error {
  let output: String
}

/// Runs a command, and returns the numbers on those of its lines that hold nothing else. A line of progress has words too.
@discardableResult
func numbers(from command: [String]) throws -> [Double] {
  let child: Subprocess = try Subprocess(
    running: command, environment: ProcessInfo.processInfo.environment, keepsErrors: true)
  guard child.status == 0 else { throw ToolFailed(output: child.output) }
  return child.output.split(separator: "\n").flatMap { line in
    let words = line.split(separator: " ")
    let numbers = words.compactMap { Double($0) }
    return numbers.count == words.count ? numbers : []
  }
}

func numbers(fromChild name: String, count: Int) throws -> [Double] {
  try numbers(from: [Bundle.main.executablePath ?? "", "--child", name, "\(count)"])
}
