import Foundation
import Stillwater
import StillwaterSearch
import TestSupport

/// A program drawn from a seed, in which everything that takes a place in a schedule meets
/// everything else. It need not be correct: a deadlock or a leak is an outcome to pin too.
final class Mixture: Sendable {
  private actor Room {
    func visit(_ work: @Sendable () -> Void) { work() }

    func start(priority: TaskPriority, _ work: @escaping @Sendable () async -> Void) {
      Task(priority: priority) {
        visit {}
        await work()
      }
    }

    func pass(to other: Room, _ work: @Sendable () -> Void) async { await other.visit(work) }
  }

  private let sim: Simulation
  private let log: Log<String>
  private let rooms = [Room(), Room()]
  private let queue: any DelayedDispatching
  #if INTERPOSED
    private let blocks: BlockMixture
  #endif

  init(sim: Simulation, log: Log<String>) {
    self.sim = sim
    self.log = log
    queue = sim.queue("mixture")
    #if INTERPOSED
      blocks = BlockMixture(log: log)
    #endif
  }

  func perform(seed: UInt64) async {
    await withTaskGroup { group in
      for part in 0..<3 {
        group.addTask { await self.act(seed: Generator.value(at: part, seed: seed), depth: 2) }
      }
    }
    if seed % 4 != 0 { await sim.advance(by: .seconds(60)) }
  }

  private func act(seed: UInt64, depth: Int) async {
    var random = Generator(seed: seed)
    for _ in 0...depth {
      let (choice, inner) = (random.next(below: depth > 0 ? 20 : 11), random.next())
      let mark: @Sendable () -> Void = { [log] in log.add(letter(inner)) }
      let child: @Sendable () async -> Void = { await self.act(seed: inner, depth: depth - 1) }
      let (room, delay) = (random.next(below: 2), Duration.seconds(random.next(below: 3)))
      switch choice {
      case 0: await Task.yield()
      case 1: try? await sim.clock.sleep(for: delay)
      case 2: await rooms[room].visit(mark)
      case 3: await rooms[room].pass(to: rooms[1 - room], mark)
      case 4: await MainActor.run(body: mark)
      case 5: queue.dispatch(after: delay, mark)
      case 6: if sim.choose(from: [false, true]) { queue.dispatch(after: delay, mark).cancel() }
      case 7: await sim.advance(by: delay)
      case 8...12:
        #if INTERPOSED
          if choice == 8 {
            try? await Task.sleep(for: delay, tolerance: room == 0 ? nil : .seconds(1))
          } else {
            blocks.act(seed: inner, depth: depth)
          }
        #endif
      case 13: Task(operation: child)
      case 14: Task { @MainActor in await child() }
      case 15:
        for priority in [TaskPriority.low, .high] {
          await rooms[room].start(priority: priority, child)
        }
      case 16:
        async let first: Void = child()
        await rooms[room].visit(mark)
        await first
      case 17:
        let task = Task(operation: child)
        sim.cancelAnywhere(task)
        await task.value
      case 18:
        let task = Task(operation: child)
        try? await sim.clock.sleep(for: delay)
        task.cancel()
      default: await always(for: delay) { self.log.entries.count >= 0 }
      }
      mark()
    }
  }
}

func letter(_ seed: UInt64) -> String {
  String(UnicodeScalar(UInt8(ascii: "a") + UInt8(seed % 26)))
}
