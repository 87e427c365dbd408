import Foundation
import StillwaterRuntime

/// A worker as the test program sees it. Use it only on the pool's queue.
final class WorkerProcess: @unchecked Sendable {
  enum Event {
    case reply(Reply)
    /// With its exit code, or 128 plus the signal that ended it.
    case died(status: Int32)
  }

  let program: TestProgram
  let tests: Set<String>
  /// Whoever has given it its present test.
  var listener: ((Event) -> Void)?
  /// Whether it has had a test before its present one.
  var isUsed: Bool = false
  private(set) var hasDied: Bool = false

  private let process: pid_t
  private let channel: Channel<Request, Reply>
  private let folder: URL

  /// A worker with a `log` has all its output there. Its listener is called on `queue`.
  init(
    of program: TestProgram, for purpose: Briefing.Purpose, tests: Set<String>, log: String?,
    on queue: DispatchQueue
  ) throws {
    (self.program, self.tests) = (program, tests)
    folder = program.folder.appending(path: "stillwater-worker-\(UUID())")
    var launch = Launch(program.command, environment: Self.environment(for: program))
    launch.log = log
    // An interruption is for the command alone, which must not take it for a crash of a test.
    if purpose != .tests { (launch.hasOwnGroup, launch.silenced) = (true, [STDIN_FILENO]) }
    let (process, socket) = try launch.start(connectedAt: [Framework.descriptor])
    (self.process, channel) = (process, Channel(socket: socket))

    let isReading = RealThread.start(named: "stillwater-pool") { [self] in
      while let reply = channel.receive() { queue.async { self.listener?(.reply(reply)) } }
      let status = Launch.awaitStatus(of: process)
      queue.async { [self] in
        hasDied = true
        listener.take()?(.died(status: status))
        try? FileManager.default.removeItem(at: folder)
      }
    }
    guard isReading else {
      kill(process, SIGKILL)
      _ = Launch.awaitStatus(of: process)
      throw POSIXError(.EAGAIN)
    }
    send(.briefing(Briefing(purpose: purpose, tests: tests, folder: folder.path)))
  }

  func send(_ request: Request) { channel.send(request) }

  /// Takes what the worker's test has attached, oldest first.
  func takeAttachments() -> [Record] {
    let files = FileManager.default
    let names = (try? files.contentsOfDirectory(atPath: folder.path)) ?? []
    return names.map { name in
      let file = folder.appending(path: name)
      defer { try? files.removeItem(at: file) }
      let date = try? files.attributesOfItem(atPath: file.path)[.modificationDate] as? Date
      let bytes = (try? Data(contentsOf: file)).map(Array.init) ?? []
      return (date: date ?? .distantPast, name: name, bytes: bytes)
    }
    .sorted { ($0.date, $0.name) < ($1.date, $1.name) }
    .map { Record(.attachment(name: $0.name, bytes: $0.bytes)) }
  }

  private static func environment(for program: TestProgram) -> [String: String] {
    var variables = ProcessInfo.processInfo.environment.merging(program.environment) { $1 }
    variables[Framework.variable] = program.framework.rawValue
    // Every test of a worker waits for its turn, so none may keep another from beginning.
    variables["SWT_EXPERIMENTAL_MAXIMUM_PARALLELIZATION_WIDTH"] = nil
    // What a run puts in a static is never freed.
    variables["LSAN_OPTIONS", default: ""] += ":detect_leaks=0"
    if Variables.value(of: "STILLWATER_SEED") == "random" {
      variables["STILLWATER_SEED"] = String(Variables.randomSeed)
    }
    return variables
  }
}
