import CInterpose
import Synchronization

/// Tasks that earlier runs have left stuck, and that this run has met. They may be why it stalls.
@available(Stillwater 1, *)
struct StuckWork {
  /// The newest run that left a task stuck in a method of each actor. A frozen run keeps the actors'
  /// addresses from being used again.
  private static let runsByActor: Mutex<[UInt: Run]> = Mutex([:])

  let run: Run
  let woken: SimulatedTask?

  static func remember(_ frozen: Run) {
    let actors: [UInt] = frozen.tasks.all.compactMap(\.lastActor).map(UInt.init(bitPattern:))
    runsByActor.withLock { runs in
      for actor in actors { runs[actor] = frozen }
    }
  }

  var advice: String? {
    let awaited: [SimulatedTask] = run.tasks.all.compactMap {
      $0.isAsyncLet ? nil : stillwater_awaited_task($0.address).flatMap(SimulatedTask.of)
    }
    if let stuck = awaited.first(where: \.run.timeline.hasEnded) {
      return curing("This run waits for a task that \(name(of: stuck.run)) left stuck.")
    }
    if let woken {
      return curing(
        "This run woke a task that \(name(of: woken.run)) left stuck, and that cannot run.")
    }
    for task in run.tasks.all {
      guard let actor = task.lastActor,
        let earlier = Self.runsByActor.withLock({ $0[UInt(bitPattern: actor)] })
      else { continue }
      return curing("A task was left stuck in the same actor by \(name(of: earlier)).")
    }
    return nil
  }

  private func name(of earlier: Run) -> String {
    guard earlier.settings !== run.settings else { return "an earlier run of this test" }
    let (name, line) = (earlier.settings.testName, earlier.settings.location)
    return "an earlier test (\(name)\(line == .unknown ? "" : " at \(line)"))"
  }

  private func curing(_ meeting: String) -> String {
    "\(meeting) Let that task end when it is cancelled, or give each test its own instance."
  }
}
