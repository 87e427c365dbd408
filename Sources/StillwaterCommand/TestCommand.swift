import Foundation
import StillwaterCore
import StillwaterRuntime
import StillwaterWorkers

/// `stillwater test`: builds a package's tests, surveys them, and tells what came of it.
struct TestCommand: Sendable {
  private let options: Options
  private let package: URL

  init(_ options: Options) throws {
    self.options = options
    let start = URL(filePath: options.packagePath ?? ".", directoryHint: .isDirectory).absoluteURL
      .standardized
    // SwiftPM also works from a folder inside a package.
    let depth = options.packagePath == nil ? start.pathComponents.count : 1
    let folders = sequence(first: start) { $0.deletingLastPathComponent() }.prefix(depth)
    guard let found = folders.first(where: { $0.appending(path: "Package.swift").exists }) else {
      throw Refusal(
        "There is no Package.swift in \(start.path). Run this in a package, or pass `--package-path`."
      )
    }
    package = found
  }

  func perform() async throws -> Command.Status {
    let build = try PackageBuild(of: package, with: options, toolchain: SwiftToolchain())
    let outputs = try Outputs(
      for: options, of: package, defaultFolder: build.folder.appending(path: "report"))
    setVariables()
    if let mistake = WorkerPool.shared.mistake ?? SearchPlan.mistakeInEnvironment {
      throw Refusal(mistake)
    }
    let programs = try build.perform()
    // `swift test` runs tests there too, and they may count on it.
    guard FileManager.default.changeCurrentDirectoryPath(package.path) else {
      throw Refusal("\(package.path) cannot be entered.")
    }
    let ledger = Ledger(
      try await listTests(of: programs, in: build.scratch), caveats: build.caveats)
    Interruption.onSignal {
      let results = ledger.close()
      return conclude(results, to: outputs) == .foundFailure ? .foundFailure : .couldNotFinish
    }
    await Survey(of: ledger, with: options, scratch: build.scratch).perform()
    WorkerPool.shared.finish(by: .now() + .seconds(10))
    Interruption.giveWay()
    return conclude(ledger.close(), to: outputs)
  }

  /// The pool reads these here, and the searches in the workers.
  private func setVariables() {
    setenv("STILLWATER_JOBS", "\(options.jobs)", 1)
    if let seed = options.seed { setenv("STILLWATER_SEED", "\(seed)", 1) }
    if let token = options.token { setenv("STILLWATER_REPLAY", token, 1) }
  }

  private func listTests(of programs: [TestProgram], in scratch: URL) async throws -> [TestResult] {
    var tests: [TestResult] = []
    for program in programs {
      let log = scratch.appending(path: "listing.log")
      guard let entries = await WorkerPool.shared.listTests(of: program, log: log.path) else {
        throw Refusal("\(program.command[0].fileName) failed as it listed its tests:\n\(log.tail)")
      }
      tests += entries.map { TestResult($0, of: program) }
    }
    guard !tests.isEmpty else { throw Refusal(PackageBuild.noTests) }
    let selected = tests.filter { options.selects($0.entry.name) }
    guard !selected.isEmpty else {
      throw Refusal(
        "No matching test among \(tests.count). A filter is a regular expression for a name such as `\(tests[0].entry.name)`."
      )
    }
    return selected
  }

  private func conclude(_ results: Results, to outputs: Outputs) -> Command.Status {
    do {
      try outputs.publish(results)
    } catch {
      Console.complain("The results could not be written: \(error.localizedDescription)")
      return .couldNotFinish
    }
    return results.causes.isEmpty ? .foundNothing : .foundFailure
  }
}
