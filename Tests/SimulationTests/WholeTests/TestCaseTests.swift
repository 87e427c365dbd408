import Foundation
import Stillwater
import TestSupport
import XCTest

final class LifeOfATestCaseTests: ExploredTestCase {
  private let log = Log<String>()
  private var sim: Simulation?

  override class var explorer: Explorer { Explorer(.random, runs: 10) }

  override func setUp() async throws {
    sim = Simulation.current
    try await sim?.clock.sleep(for: .seconds(60))
    log.add("a")
  }

  override func setUp() { log.add("b") }
  override func tearDown() { log.add("e") }
  override func tearDown() async throws { log.add("f") }

  deinit {
    guard let sim else { return }
    XCTAssertEqual("\(log.text) \(sim.elapsed)", "abcdef 120.0 seconds")
  }

  func testSynchronous() {
    addTeardownBlock { [log] in log.add("d") }
    let done = expectation(description: "done")
    Simulation.current.queue("later").dispatch(after: .seconds(60)) { done.fulfill() }
    wait(for: [done], timeout: 100)
    log.add("c")
  }

  @MainActor func testAsynchronous() async throws {
    addTeardownBlock { [log] in log.add("d") }
    try await Simulation.current.clock.sleep(for: .seconds(60))
    log.add("c")
  }
}

final class WaitingTestCaseTests: SimulatedTestCase {
  @MainActor func testWaitsForAllExpectations() {
    let done = expectation(description: "done")
    Simulation.current.queue("later").dispatch(after: .seconds(60)) { done.fulfill() }
    waitForExpectations(timeout: 100)
    XCTAssertEqual(Simulation.current.elapsed, .seconds(60))
  }

  func testOurOwnWaitsBlock() throws {
    let (sim, done) = (Simulation.current, AsyncExpectation("done"))
    sim.queue("later").dispatch(after: .seconds(60)) { done.fulfill() }
    done.wait(timeout: .seconds(60))
    let value = try waitForCallback(timeout: .seconds(100)) { done in
      _ = sim.queue("later").dispatch(after: .seconds(1)) { done(7) }
    }
    XCTAssertEqual(value, 7)
    simulate { XCTAssertEqual($0.elapsed, .seconds(61)) }
  }
}

final class SynchronousFormTests: XCTestCase {
  @MainActor private final class Model {
    var count = 0
  }

  private let step = 5

  func testTheMainActorRunsWhileTheBodyAdvances() {
    MainActor.assumeIsolated { [step] in Self.advanceOnTheMainActor(by: step) }
  }

  @MainActor private static func advanceOnTheMainActor(by step: Int) {
    let outcome = explore(runs: 20) { sim in
      let model = Model()
      for _ in 0..<2 {
        Task {
          try await sim.clock.sleep(for: .seconds(step))
          model.count += 1
        }
      }
      sim.settle()
      XCTAssertEqual(model.count, 0)
      sim.advance(by: .seconds(step))
      XCTAssertEqual(model.count, 2)
    }
    XCTAssertNil(outcome.failure)
    XCTAssertGreaterThan(outcome.runs, 0)
  }
}
