import BugCorpus
import Foundation
import Stillwater
import StillwaterRuntime
import Synchronization

/// What finding a bug of the corpus takes without Stillwater: its program is repeated on the real runtime until it fails.
///
/// A bug may hang or crash, so each program has a process of its own. Built with the thread sanitizer, that also ends
/// at the first report.
enum Repeating {
  private enum Status: Int32 {
    case missed
    case found
    case needsSimulation = 3
  }

  private static let runStart: Mutex<ContinuousClock.Instant> = Mutex(.now)

  static func printTable(_ size: Size) throws {
    var environment: [String: String] = ProcessInfo.processInfo.environment
    (environment["TSAN_OPTIONS"], environment["SWIFT_BACKTRACE"]) = ("halt_on_error=1", "enable=no")
    let milliseconds: String = "\(size(3_000))"
    print("| Program | Repeating |\n|---|---|")
    for program in Program.buggy where size.wants(program.name) {
      let child: Subprocess = try Subprocess(
        running: [
          Bundle.main.executablePath ?? "", "--child", "repeat", program.name, milliseconds,
        ],
        environment: environment)
      print("| \(program.name) | \(cell(for: child)) |")
      fflush(nil)
    }
  }

  /// The child's part. It may end at any moment, so it prints its time whenever that has grown by a tenth.
  static func repeatProgram(named name: String, for limit: Duration) async {
    guard let program = Program.buggy.first(where: { $0.name == name }) else { return }
    let sim: Simulation = Simulation(on: .none { _ in _exit(Status.needsSimulation.rawValue) })
    Thread.detachNewThread {
      Thread.sleep(forTimeInterval: limit / .seconds(1))
      let isStuck: Bool = .now - runStart.withLock { $0 } > limit / 3
      _exit((isStuck ? Status.found : .missed).rawValue)
    }
    let start: ContinuousClock.Instant = .now
    var (printed, hasFailed): (Duration, Bool) = (.zero, false)
    while !hasFailed {
      runStart.withLock { $0 = .now }
      hasFailed = (try? await program.run(sim, false)) == nil
      guard hasFailed || .now - start > printed * 1.1 else { continue }
      printed = .now - start
      print(printed / .seconds(1))
      fflush(nil)
    }
    _exit(Status.found.rawValue)
  }

  private static func cell(for child: Subprocess) -> String {
    let seconds: Double? = child.output.split(separator: "\n").last.flatMap { Double($0) }
    return switch Status(rawValue: child.status) {
    case .missed: "missed"
    case .needsSimulation: "needs `sim`"
    case .found, nil: seconds.map(formatSeconds) ?? "first run"
    }
  }
}
