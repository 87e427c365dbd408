import Foundation
import StillwaterCore
import StillwaterRuntime

/// The arguments of `stillwater test`, checked.
struct Options: Sendable {
  static let usage: String = """
    stillwater test [options] [-- options for swift build]
      Builds the package's tests, and searches the schedules of each for a failure.

      --package-path DIR    The package. The default is the current folder.
      --filter REGEX        Only the tests whose names match. May be repeated.
      --skip REGEX          Not the tests whose names match. May be repeated.
      -c debug|release      The configuration to build. The default is debug.
      --jobs N              How many tests run at once. The default is the number of cores.
      --simulate            Run each test once, in its plain order, on virtual time.
      --time 10m            Search for up to this long, while new orders turn up.
      --seed N              Search other schedules. `random` picks a seed.
      --drift 1s            How late ready work may be, so that a timer can overtake it.
      --replay TOKEN        Run the schedule of a failure again.
      --output DIR          Where index.html and the page of each failure go.
      --xunit-output FILE   Where to write the results as xUnit.
      --build-system NAME   native or swiftbuild.
      --uninstrumented      Build as usual, and miss races at atomics, pointers and in C.

      The status is 0 if nothing was found, 1 if a test failed, and 2 if the command could not do its job.

    stillwater doctor
      Prints what is captured on this machine.
    """

  private(set) var packagePath: String?
  private(set) var filters: [String] = []
  private(set) var skips: [String] = []
  private(set) var configuration: String = "debug"
  private(set) var jobs: Int =
    Variables.value(of: "STILLWATER_JOBS").flatMap(Int.init)
    ?? ProcessInfo.processInfo.activeProcessorCount
  private(set) var simulates: Bool = false
  private(set) var time: Duration?
  private(set) var seed: UInt64?
  private(set) var drift: Duration = .zero
  private(set) var token: String?
  private(set) var output: String?
  private(set) var xunitOutput: String?
  private(set) var buildSystem: String?
  private(set) var isInstrumented: Bool = true
  private(set) var buildOptions: [String] = []

  init(parsing arguments: some Sequence<String>) throws(Refusal) {
    var rest = ArraySlice(arguments)
    while let word = rest.popFirst() {
      guard word != "--" else {
        buildOptions = Array(rest)
        break
      }
      let parts = word.split(separator: "=", maxSplits: 1, omittingEmptySubsequences: false).map(
        String.init)
      switch word {
      case "--simulate": simulates = true
      case "--uninstrumented": isInstrumented = false
      default: try set(parts[0], to: parts.count > 1 ? parts[1] : rest.popFirst())
      }
    }
    if simulates && (time != nil || drift > .zero) {
      throw Refusal(
        "`--simulate` makes one run of each test, so it cannot have `--time` or `--drift`.")
    }
    if token != nil && time != nil {
      throw Refusal("`--replay` runs one schedule, so it cannot have `--time`.")
    }
  }

  /// Whether the filters let a test run.
  func selects(_ name: String) -> Bool {
    let matches = { (pattern: String) in name.range(of: pattern, options: .regularExpression) != nil
    }
    return (filters.isEmpty || filters.contains(where: matches)) && !skips.contains(where: matches)
  }

  /// The command that runs one test in the same build, with `more` among its options.
  func command(for test: String, adding more: [String] = []) -> String {
    var words = ["stillwater", "test"] + (packagePath.map { ["--package-path", $0] } ?? [])
    words += configuration == "debug" ? [] : ["-c", configuration]
    words +=
      (buildSystem.map { ["--build-system", $0] } ?? [])
      + (isInstrumented ? [] : ["--uninstrumented"])
    let pattern = test.replacing(/[\\^$.|?*+()\[\]{}]/) { "\\\($0.output)" }
    words +=
      ["--filter", "^\(pattern)$"] + more + (buildOptions.isEmpty ? [] : ["--"] + buildOptions)
    return words.map(\.quotedForShell).joined(separator: " ")
  }

  private mutating func set(_ flag: String, to text: String?) throws(Refusal) {
    func value<Value>(_ wanted: String, _ read: (String) -> Value?) throws(Refusal) -> Value {
      guard let text, !text.isEmpty, !text.hasPrefix("--") else {
        throw Refusal("`\(flag)` needs \(wanted) after it.")
      }
      guard let value = read(text) else {
        throw Refusal("`\(flag)` needs \(wanted), not `\(text)`.")
      }
      return value
    }
    let pattern = { (text: String) in (try? NSRegularExpression(pattern: text)).map { _ in text } }
    switch flag {
    case "--package-path": packagePath = try value("a folder", \.self)
    case "--filter": filters.append(try value("a regular expression", pattern))
    case "--skip": skips.append(try value("a regular expression", pattern))
    case "-c", "--configuration":
      configuration = try value("`debug` or `release`") {
        ["debug", "release"].contains($0) ? $0 : nil
      }
    case "--jobs":
      jobs = try value("a whole number from 1 to 1024") {
        Int($0).flatMap { (1...1_024).contains($0) ? $0 : nil }
      }
    case "--time":
      time = try value("a time above 0, such as `90s`, `10m` or `8h`") {
        Duration(written: $0).flatMap { $0 > .zero ? $0 : nil }
      }
    case "--seed":
      seed = try value("a whole number or `random`") {
        $0 == "random" ? Variables.randomSeed : UInt64($0)
      }
    case "--drift": drift = try value("a time, such as `50ms` or `1s`", Duration.init(written:))
    case "--replay":
      let text = try value("a token") { $0.trimmingCharacters(in: .whitespacesAndNewlines) }
      do { _ = try SearchPlan.decode(text, from: "The token") } catch {
        throw Refusal(error.message)
      }
      token = text
    case "--output": output = try value("a folder", \.self)
    case "--xunit-output": xunitOutput = try value("a file", \.self)
    case "--build-system":
      buildSystem = try value("`native` or `swiftbuild`") {
        ["native", "swiftbuild"].contains($0) ? $0 : nil
      }
    default: throw Refusal("`\(flag)` is no option of `stillwater test`. See `stillwater --help`.")
    }
  }
}
