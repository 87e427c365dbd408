import Foundation
import StillwaterCore
import StillwaterRuntime

/// `stillwater doctor`: tries each way of capturing, and prints what came of it.
struct Doctor {
  func perform() async -> Command.Status {
    var checkup = await Checkup()
    do {
      let toolchain = try SwiftToolchain()
      let engine = try EngineCache(for: toolchain, isInstrumented: true)
      checkup.facts += [
        toolchain.description,
        "Engine: \(engine.folder.path) (\(engine.isBuilt ? "built" : "not built yet"))",
      ]
      checkup.checks += [
        ("Atomics and memory in Swift", instrumentationProblem(toolchain.swiftc, "swift")),
        ("Atomics and memory in C", instrumentationProblem(toolchain.clang, "c")),
      ]
    } catch {
      checkup.checks.append(
        ("The toolchain", (error as? Refusal)?.message ?? error.localizedDescription))
    }
    Console.print(checkup.text)
    return checkup.isHealthy ? .foundNothing : .couldNotFinish
  }

  /// Compiles an atomic operation and a write, and looks for the calls that the engine defines.
  private func instrumentationProblem(_ compiler: String, _ language: String) -> String? {
    let isSwift = language == "swift"
    let source =
      isSwift
      ? """
      import Synchronization
      public func f(a: borrowing Atomic<Int>, b: UnsafeMutablePointer<Int>) { b[0] = a.load(ordering: .relaxed) }
      """ : "void f(_Atomic long *a, long *b) { *b = *a; }"
    let file = URL.temporaryDirectory.appending(path: "stillwater-\(UUID()).\(language)")
    defer { try? FileManager.default.removeItem(at: file) }
    let flags =
      isSwift
      ? ["-emit-ir", "-module-name", "Probe"]
        + InstrumentingCompiler.flags.flatMap { ["-Xfrontend", $0] }
      : ["-S", "-emit-llvm"] + PackageBuild.cFlags
    do {
      try Data(source.utf8).write(to: file)
      let output = try Subprocess(
        running: [compiler, file.path, "-o", "-"] + flags,
        environment: ProcessInfo.processInfo.environment
      ).output
      let isInstrumented =
        output.contains("__tsan_atomic64_load") && output.contains("__tsan_write8")
      return isInstrumented ? nil : "\(compiler) does not instrument them. Pass `--uninstrumented`."
    } catch {
      return "\(compiler) cannot be run: \(error.localizedDescription)"
    }
  }
}
