import CInterpose
import Foundation
import StillwaterRuntime
import Synchronization

/// This process as a worker: listens to the test program, and ends with it.
package final class WorkerService: Sendable {
  /// `nil` unless this process is a worker. The variable is removed, so that its children are none.
  package static let shared: WorkerService? = {
    guard let framework = Variables.value(of: Framework.variable).flatMap(Framework.init) else {
      return nil
    }
    unsetenv(Framework.variable)
    return WorkerService(for: framework)
  }()

  /// In megabytes.
  private static let growthLimit: Int = 64

  package let framework: Framework
  package let briefing: Briefing
  private let channel: Channel<Reply, Request> = Channel(socket: Framework.descriptor)
  /// Measured from the first test, since the plan of a large suite is large too.
  private let growth: Mutex<Growth?> = Mutex(nil)
  private let peakMegabytes: Atomic<Int> = Atomic(0)
  private let isTooLarge: Atomic<Bool> = Atomic(false)
  private let latest: Mutex<Errand?> = Mutex(nil)

  private init(for framework: Framework) {
    self.framework = framework
    let hasChannel = fcntl(Framework.descriptor, F_SETFD, FD_CLOEXEC) == 0
    Self.closeInheritedDescriptors()
    stillwater_become_worker()
    guard case .briefing(let briefing) = channel.receive() else {
      // With a channel, it is only that the test program has ended already.
      if !hasChannel {
        writeToStandardError(
          "error: \(Framework.variable) is for Stillwater's own use. Unset it.\n")
      }
      _exit(EXIT_FAILURE)
    }
    self.briefing = briefing
    guard briefing.version == Briefing.currentVersion else {
      writeToStandardError(
        "error: This package's Stillwater and the command are of different releases. Update the older.\n"
      )
      _exit(EXIT_FAILURE)
    }
    // The programs that a test starts are to have no engine.
    if let libraries = Variables.value(of: "LD_PRELOAD"),
      libraries.hasPrefix(Framework.engineLibrary)
    {
      setenv("LD_PRELOAD", String(libraries.dropFirst(Framework.engineLibrary.count + 1)), 1)
    }
  }

  /// The test program's other tests had files open as this process began. Kept open here, a socket or pipe
  /// that such a test closes would never end for its peer.
  private static func closeInheritedDescriptors() {
    let names = (try? FileManager.default.contentsOfDirectory(atPath: "/proc/self/fd")) ?? []
    for number in names.compactMap(Int32.init) where number > Framework.descriptor {
      // One that is to close on `exec` cannot have come through it.
      if fcntl(number, F_GETFD) == 0 { close(number) }
    }
  }

  var hasGrown: Bool {
    var usage = rusage()
    getrusage(RUSAGE_SELF.rawValue, &usage)
    let peak = usage.ru_maxrss >> 10
    // Measuring the heap takes longer than a short test, and it does no harm while the peak stays as it was.
    guard peakMegabytes.exchange(peak, ordering: .relaxed) != peak else {
      return isTooLarge.load(ordering: .relaxed)
    }
    let isLarge = growth.withLock { $0?.megabytes ?? 0 } > Self.growthLimit
    isTooLarge.store(isLarge, ordering: .relaxed)
    return isLarge
  }

  func send(_ reply: Reply) { channel.send(reply) }

  /// Answers a roll call.
  package func list(_ entry: TestEntry) { send(.listed(entry)) }

  /// The errand that the worker has, or has had last.
  package var errand: Errand? { latest.withLock { $0 } }

  func beginMeasuring() { growth.withLock { $0 = $0 ?? Growth() } }

  /// Calls `begin` on a thread of its own with each errand, and with `nil` when the worker is to finish.
  package func listen(_ begin: @escaping @Sendable (Errand?) -> Void) {
    if framework == .swiftTesting { mkdir(briefing.folder, 0o700) }
    let isListening = RealThread.start(named: "stillwater-link") { [self] in
      while let request = channel.receive() {
        switch request {
        case .begin(let key, let token, let orders):
          latest.withLock { $0 = Errand(key, confirming: token, orders: orders, in: self) }
          begin(errand)
        case .finish: begin(nil)
        default: errand?.receive(request)
        }
      }
      // The test program has gone. The alarm is for a heap that a test has broken.
      alarm(1)
      try? FileManager.default.removeItem(atPath: briefing.folder)
      _exit(EXIT_FAILURE)
    }
    if !isListening { _exit(EXIT_FAILURE) }
  }
}
