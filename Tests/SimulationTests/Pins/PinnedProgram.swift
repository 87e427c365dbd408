import BugCorpus
import Foundation
import StillwaterHTTP
import TestSupport

/// A program that pinned tokens name.
struct PinnedProgram: Sendable {
  let name: String
  let leftovers: Simulation.Leftovers
  let body: @Sendable (Simulation, Log<String>) async throws -> Void

  init(
    _ name: String, leftovers: Simulation.Leftovers = .fail,
    body: @escaping @Sendable (Simulation, Log<String>) async throws -> Void
  ) {
    self.name = name
    self.leftovers = leftovers
    self.body = body
  }

  static let all = corpus + oracles + doubles + repeatableRequests + mixtures

  private static let corpus = Program.all.filter { !$0.name.contains(/_(20|100)/) }.flatMap {
    program in
    [false, true].map { isFixed in
      Self("\(isFixed ? "twin" : "bug"): \(program.name)") { sim, _ in
        try await program.run(sim, isFixed)
      }
    }
  }

  private static let oracles: [Self] = {
    let runtime = RuntimeOracleTests.scenarios.map { scenario in
      Self("runtime: \(scenario.testDescription)") { _, log in await scenario.run(log) }
    }
    #if INTERPOSED
      return runtime
        + (DispatchScenario.queues + DispatchScenario.objects).map { scenario in
          Self("dispatch: \(scenario.testDescription)") { _, log in
            // A bystander gives a scenario that is otherwise sequential something to decide.
            async let bystander: Void = { for _ in 0..<6 { await Task.yield() } }()
            log.add(await scenario.result(on: { DispatchQueue.global().async(execute: $0) }))
            await bystander
          }
        }
    #else
      // Here a run does not repeat while another test is using the same global actor.
      return runtime.filter { !$0.name.contains(/global actor|priority/) }
    #endif
  }()

  private static let doubles = [
    Self("doubles: an async spy") { sim, log in
      let fetch = AsyncSpy<Int, Int>()
      let tasks = (1...3).map { number in Task { try await fetch(number) } }
      sim.cancelAnywhere(tasks[1])
      for _ in tasks {
        let call = try await fetch.nextCall(timeout: .seconds(1))
        call.resume(returning: call.arguments)
      }
      for task in tasks { log.add("\((try? await task.value) ?? 0)") }
    },
    Self("doubles: a stubbed async spy") { sim, log in
      let fetch = AsyncSpy<Int, Int>()
      fetch.stub(returning: 1, then: 2, 3, after: .seconds(1))
      let tasks = (1...3).map { number in Task { try await fetch(number) } }
      sim.cancelAnywhere(tasks[0])
      for task in tasks { log.add("\((try? await task.value) ?? 0)") }
    },
    Self("doubles: an expectation at its deadline") { sim, log in
      let loaded = AsyncExpectation("loaded", count: 3)
      for name in ["a", "b", "c"] {
        sim.queue(name).dispatch(after: .seconds(sim.choose(from: [1, 2]))) {
          log.add(name)
          loaded.fulfill()
        }
      }
      await loaded.wait(timeout: .seconds(2))
    },
    Self("doubles: two polls") { sim, log in
      for name in ["a", "b", "c"] {
        Task {
          try await sim.clock.sleep(for: .seconds(1))
          log.add(name)
        }
      }
      async let quiet: Void = never(for: .seconds(2)) { log.entries.count > 3 }
      await eventually(within: .seconds(1)) { log.entries.count == 3 }
      await quiet
    },
    Self("doubles: a callback") { sim, log in
      let queues = [sim.queue("a"), sim.queue("b")]
      for index in 0..<4 { queues[index % 2].dispatch(after: .seconds(1)) { log.add("\(index)") } }
      let value: Int = try await waitForCallback(timeout: .seconds(1)) { done in
        queues[0].dispatch(after: .seconds(1)) { done(7) }
      }
      log.add("\(value)")
    },
    Self("doubles: a recorder", leftovers: .cancel) { sim, log in
      let (stream, continuation) = AsyncStream<String>.makeStream()
      let recorder = SequenceRecorder(stream)
      for name in ["a", "b", "c"] { Task { continuation.yield(name) } }
      await sim.settle()
      log.add(recorder.values.joined())
    },
  ]

  #if INTERPOSED
    private static let repeatableRequests = requests
  #else
    // Here the cancel reaches the session on a real thread, so the released run did not repeat.
    private static let repeatableRequests = requests.filter { !$0.name.contains("a cancel") }
  #endif

  private static let requests = [
    Self("http: replies that are due together") { sim, log in
      let http = HTTPStubs()
      http.stub(.any, with: .status(200).delayed(by: .seconds(1)))
      for name in ["a", "b", "c"] {
        http.session.dataTask(with: url(name)) { _, _, _ in log.add(name) }.resume()
      }
      await sim.advance(by: .seconds(1))
    },
    Self("http: alternatives") { _, log in
      let http = HTTPStubs()
      http.stub(
        .any,
        with: .oneOf([
          .text("fast"), .text("slow").delayed(by: .seconds(90)),
          .text("cut").dropped(afterBytes: 1),
        ]))
      for name in ["a", "b", "c", "d"] { log.add(await fetch(name, from: http)) }
    },
    Self("http: a cancel during a redirect") { sim, log in
      let http = HTTPStubs()
      http.stub(.get("/a")) { _ in .redirect(to: url("b")).delayed(by: .seconds(1)) }
      http.stub(.get("/b"), with: .text("ab").throttled(bytesPerSecond: 1))
      let tasks = (0..<2).map { _ in Task { await fetch("a", from: http) } }
      sim.cancelAnywhere(tasks[0])
      for task in tasks { log.add(await task.value) }
    },
    Self("http: the shared session") { _, log in
      let http = HTTPStubs()
      http.interceptSharedSession()
      http.stub(.any) { .text($0.url.path).delayed(by: .seconds(1)) }
      try await withThrowingTaskGroup { group in
        for name in ["a", "b", "c"] {
          group.addTask { try await URLSession.shared.data(from: url(name)).0 }
        }
        for try await data in group { log.add(String(decoding: data, as: UTF8.self)) }
      }
    },
  ]

  private static let mixtures = (0..<120 as Range<UInt64>).map { seed in
    Self("mixture \(seed)", leftovers: seed % 3 == 0 ? .cancel : .fail) { sim, log in
      await Mixture(sim: sim, log: log).perform(seed: seed)
    }
  }
}

private func url(_ path: String) -> URL {
  URL(string: "http://api.invalid/\(path)")!
}

private func fetch(_ path: String, from http: HTTPStubs) async -> String {
  guard let (data, _) = try? await http.session.data(from: url(path)) else { return "error" }
  return String(decoding: data, as: UTF8.self)
}
