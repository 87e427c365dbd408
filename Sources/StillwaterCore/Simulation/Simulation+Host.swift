import Foundation
import StillwaterDispatch
import StillwaterRuntime
import Synchronization

@available(Stillwater 1, *)
extension Simulation {
  /// A machine in a run, with its own work, statics, disk, address, ports and clock. Make one with `sim.host`.
  public final class Host: Sendable, Hashable {
    /// How a host stops. More may be added.
    public struct Crash: Hashable, Sendable, CustomStringConvertible {
      let kind: StillwaterRuntime.Host.Crash

      /// No more of its code runs, not even a `defer` or a `deinit`. Its descriptors close, and what it wrote stays.
      public static let kill: Crash = Crash(kind: .kill)
      /// The same, but what it had not synced may be lost, torn or out of order, and its peers hear nothing.
      public static let powerLoss: Crash = Crash(kind: .powerLoss)

      /// Its name, such as `kill`.
      public var description: String { "\(kind)" }
    }

    /// The name that it was given, which resolves to its address in the run.
    public let name: String
    /// An IPv4 address in 127.0.0.0/8.
    public var address: String { machine?.address ?? "127.0.0.1" }

    /// `nil` if it could not be made, which has failed the run.
    let machine: StillwaterRuntime.Host?
    let timeline: Timeline
    private let main: (@Sendable () async throws -> Void)?
    private let location: SourceLine
    private let callCount: Atomic<Int> = Atomic(0)

    init(
      named name: String, _ machine: StillwaterRuntime.Host?, on timeline: Timeline,
      at location: SourceLine,
      main: (@Sendable () async throws -> Void)?
    ) {
      (self.name, self.machine, self.timeline, self.location, self.main) = (
        name, machine, timeline, location, main
      )
    }

    /// False from a crash to the next restart. It stays true when the main function returns.
    public var isRunning: Bool { machine?.boot != nil }

    /// What is added to its wall clock, as `Date()` reads it. Its uptime and its sleeps are not affected.
    public var clockOffset: Duration {
      get { .nanoseconds(machine?.clockOffset ?? 0) }
      set {
        guard let machine, timeline.allows("clockOffset", at: location) else { return }
        let seconds: Double = newValue / .seconds(1)
        guard Epoch(timeline.settings.epoch.date.addingTimeInterval(seconds)) != nil,
          abs(seconds) < 9 * 365 * 86_400
        else {
          return misuse(
            "A host's clock can be off by at most nine years, and not before 1970. \(newValue) is too much.",
            at: location)
        }
        withoutCapture {
          timeline.hosts.setClockOffset(
            of: machine, to: Int64(newValue.attoseconds / 1_000_000_000))
        }
      }
    }

    /// Runs `work` on the host, and returns its value. It throws `HostCrashed` if the host is down, or crashes first.
    public func run<Value: Sendable>(
      isolation: isolated (any Actor)? = #isolation,
      fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
      @_implicitSelfCapture _ work: sending @escaping @isolated(any) () async throws -> Value
    ) async throws -> Value {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard timeline.allows("host.run", at: location), let machine, isRunning else {
        throw HostCrashed(name: name)
      }
      let (number, call) = (callCount.add(1, ordering: .relaxed).newValue, HostCall<Value>())
      machine.callers.append(
        (number, { [name] in call.finish(with: .failure(HostCrashed(name: name))) }))
      nonisolated(unsafe) let work = work
      let task = start {
        let result: Result<Value, any Error>
        do { result = .success(try await work()) } catch { result = .failure(error) }
        call.finish(with: result)
        machine.callers.removeAll { $0.number == number }
      }
      return try await call.value(cancelling: task)
    }

    /// Stops the host at once. A host that is down can still lose power.
    public func crash(
      _ crash: Crash = .kill, fileID: String = #fileID, filePath: String = #filePath,
      line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard let machine, timeline.allows("host.crash", at: location) else { return }
      withoutCapture { timeline.hosts.crash(machine, crash.kind, at: location) }
    }

    /// Starts the host again, with fresh statics and the same disk. It is killed first if it is running.
    public func restart(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard let machine, timeline.allows("host.restart()", at: location) else { return }
      withoutCapture { timeline.hosts.restart(machine, at: location, launch: launch) }
    }

    /// Runs none of the host's code for `duration`, while its clock goes on. The call returns at once.
    public func pause(
      for duration: Duration, fileID: String = #fileID, filePath: String = #filePath,
      line: Int = #line
    ) {
      let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
      guard let machine, timeline.allows("host.pause(for:)", at: location) else { return }
      guard duration >= .zero else {
        return misuse("A pause is zero or more, not \(duration).", at: location)
      }
      withoutCapture {
        timeline.hosts.pause(machine, until: timeline.deadline(after: duration), at: location)
      }
    }

    /// Whether the two are the same host.
    public static func == (left: Host, right: Host) -> Bool { left === right }

    /// Hashes its name.
    public func hash(into hasher: inout Hasher) { hasher.combine(name) }

    func launch() {
      guard let main else { return }
      start { [timeline, name, location] in
        do {
          try await main()
        } catch {
          guard !error.isAlreadyReported else { return }
          timeline.fail(.threw(error, by: "The main function of host \(name)", at: location))
        }
      }
    }

    @discardableResult
    private func start(_ work: @escaping @Sendable () async -> Void) -> Task<Void, Never> {
      timeline.handle.acting(for: machine?.boot) { Task(operation: work) }
    }

    private func misuse(_ message: String, at location: SourceLine) {
      timeline.fail(Finding(.misuse, message, at: location))
    }
  }

  /// What `Host.run` throws if its host is down, or crashes before the work has ended.
  public struct HostCrashed: Error, Hashable, CustomStringConvertible {
    /// The name of that host.
    public let name: String

    /// Says which host it was.
    public var description: String { "Host \(name) has crashed." }
  }

  /// Adds a host to the run. Its `main` function starts at once, and again on each restart.
  ///
  /// Its disk begins as a copy of the test's. Its work is never a leftover. A host needs fresh statics, so the test
  /// must have a trait such as `.explored` or `.ownProcess`.
  @discardableResult
  public func host(
    _ name: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    @_implicitSelfCapture _ main: (@Sendable () async throws -> Void)? = nil
  ) -> Host {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    var machine: StillwaterRuntime.Host?
    if timeline.allows("sim.host", at: location) {
      if let mistake = mistake(inAddingHostNamed: name) {
        // Whatever the test does next counts on the host.
        timeline.halt(with: Finding(.misuse, mistake, at: location))
      }
      withoutCapture { machine = timeline.hosts.add(named: name) }
    }
    let host = Host(named: name, machine, on: timeline, at: location, main: main)
    if machine != nil { host.launch() }
    return host
  }

  /// Lets the search crash `host` at any point from now until its next restart, or never.
  ///
  /// `simulate` never crashes it.
  public func crashAnywhere(
    _ host: Host, _ crash: Host.Crash = .kill,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard host.timeline.allows("sim.crashAnywhere", at: location), let machine = host.machine else {
      return
    }
    withoutCapture { host.timeline.hosts.allowCrashing(machine, crash.kind) }
  }

  private func mistake(inAddingHostNamed name: String) -> String? {
    guard Timeline.controlsDispatch else {
      return
        "Without interposition, files and sockets are real, so there are no hosts. Run this test on Linux."
    }
    guard timeline.settings.hasFreshStatics else {
      return """
        A host needs statics of its own, and this test shares its process with others. Add `.ownProcess` to the \
        test, or make it `.simulated` or `.explored`.
        """
    }
    if name.isEmpty || name.lowercased() == "localhost" || name.utf8.count > 253 {
      return
        "\"\(name.prefix(40))\" cannot name a host. Pass a name that a program could look up, such as \"node1\"."
    }
    if timeline.hosts[name] != nil {
      return
        "There is a host named \"\(name)\" already. Give each its own name, or call `restart()` on the first."
    }
    let limit = StillwaterRuntime.Host.limit
    return timeline.hosts.all.count < limit ? nil : "A run can have at most \(limit) hosts."
  }
}
