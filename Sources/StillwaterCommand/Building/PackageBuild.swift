import Foundation
import StillwaterRuntime
import StillwaterWorkers

/// Builds a package's tests in the command's own folder, and gives each of their programs an engine.
struct PackageBuild: Sendable {
  static let cFlags: [String] = [
    "-fsanitize=thread", "-fno-sanitize-thread-func-entry-exit", "-fno-omit-frame-pointer",
  ]
  static let noTests: String =
    "The package has no tests. Add a `.testTarget` with a Swift Testing or XCTest test."

  /// All that the command writes in the package is in here.
  let folder: URL
  /// For logs, and the files of workers.
  let scratch: URL
  private let package: URL
  private let options: Options
  private let engine: EngineCache
  private let buildFolder: URL
  private let compiler: InstrumentingCompiler

  /// What the searches cannot see, although the build was to be instrumented.
  var caveats: [String] {
    let modules = compiler.failedModules
    let sentence = """
      The compiler crashed as it instrumented some files of \(listed(modules)). Those were built without, so a \
      search cannot switch at their atomics, pointers or any Mutex.
      """
    return modules.isEmpty ? [] : [sentence]
  }

  init(of package: URL, with options: Options, toolchain: SwiftToolchain) throws {
    (self.package, self.options) = (package, options)
    engine = try EngineCache(for: toolchain, isInstrumented: options.isInstrumented)
    folder = package.appending(path: ".build/stillwater")
    scratch = folder.appending(path: "scratch")
    buildFolder = folder.appending(
      path: (options.buildSystem ?? "build") + (options.isInstrumented ? "" : "-uninstrumented"))
    compiler = InstrumentingCompiler(of: toolchain, in: buildFolder)
    try? FileManager.default.createDirectory(at: folder, withIntermediateDirectories: true)
    guard FolderLock(folder) != nil else {
      throw Refusal(
        "\(folder.path) cannot be written in. Run this in a copy of the package that you own.")
    }
    try? FileManager.default.removeItem(at: scratch)
    try FileManager.default.createDirectory(at: scratch, withIntermediateDirectories: true)
  }

  func perform() throws -> [TestProgram] {
    let products = try build()
    let names = try FileManager.default.contentsOfDirectory(atPath: products.path).sorted()
    // Swift Build makes a library of each test target, and a program that only runs it.
    let programs = try names.filter { $0.hasSuffix(".xctest") || $0.hasSuffix("-test-runner") }
      .flatMap { name in
        let path = products.appending(path: name).path
        let variables = try variables(
          forTestsIn: products.appending(path: name.replacing(/-test-runner$/, with: ".so")))
        return [
          TestProgram([path], for: .xctest, environment: variables, folder: scratch),
          TestProgram(
            [path, "--testing-library", "swift-testing"], for: .swiftTesting,
            environment: variables, folder: scratch),
        ]
      }
    guard !programs.isEmpty else { throw Refusal(Self.noTests) }
    return programs
  }

  /// Returns the folder of the products.
  private func build() throws -> URL {
    // SwiftPM writes this file if it is missing or out of date.
    let pins = package.appending(path: "Package.resolved")
    let original = try? Data(contentsOf: pins)
    let restorePins: @Sendable () -> Void = {
      guard (try? Data(contentsOf: pins)) != original else { return }
      if let original {
        try? original.write(to: pins)
      } else {
        try? FileManager.default.removeItem(at: pins)
      }
    }
    defer { restorePins() }
    Interruption.onSignal {
      BuildStep.interrupt()
      restorePins()
      return .couldNotFinish
    }
    let command = try buildCommand()
    guard try BuildStep(command: command + ["--build-tests"], variables: engine.variables).perform()
    else {
      restorePins()
      throw Refusal(
        "The package's tests do not build. Fix the errors above, so that `swift build --build-tests` works."
      )
    }
    let environment = ProcessInfo.processInfo.environment.merging(engine.variables) { $1 }
    let answer = try Subprocess(running: command + ["--show-bin-path"], environment: environment)
      .output
    return URL(filePath: answer.trimmingCharacters(in: .newlines))
  }

  private func buildCommand() throws -> [String] {
    var command = [
      "swift", "build", "--package-path", package.path, "--scratch-path",
      buildFolder.path, "-c", options.configuration,
    ]
    if let system = options.buildSystem { command += ["--build-system", system] }
    if options.configuration == "release" { command += ["-Xswiftc", "-enable-testing"] }
    if options.isInstrumented {
      command +=
        try compiler.install().flatMap { ["-Xswiftc", $0] } + Self.cFlags.flatMap { ["-Xcc", $0] }
      command += ["-Xlinker", try engine.callbacks().path]
    }
    return command + options.buildOptions
  }

  private func variables(forTestsIn file: URL) throws -> [String: String] {
    // The command writes the pages itself.
    let variables = ["STILLWATER_PAGES": "off"]
    let bytes = try Data(contentsOf: file, options: .alwaysMapped)
    let defines = { (name: String) in bytes.range(of: Data(name.utf8)) != nil }
    if defines("stillwater_become_worker") { return variables }
    guard !defines("stillwater_current_run") else {
      throw Refusal(
        """
        The package's Stillwater is older than this command, or has its `Interposition` trait off. Update it with \
        `swift package update`, and leave its traits as they are.
        """)
    }
    let paths = [
      "LD_PRELOAD": Framework.engineLibrary,
      "LD_LIBRARY_PATH": try engine.engine().deletingLastPathComponent().path,
    ]
    return paths.reduce(into: variables) { variables, path in
      variables[path.key] = [path.value, Variables.value(of: path.key)].compactMap(\.self).joined(
        separator: ":")
    }
  }
}
