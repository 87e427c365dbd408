import Foundation
import Stillwater

/// Programs whose tokens need more than an order: a value, a seed, or a late timer. Tokens that
/// releases made of them are stored, so they must not change.
package let conditionPrograms: [Program] = [
  Program("two values") { sim, isFixed in
    let pair = [sim.choose(from: Array(0..<12)), sim.choose(from: Array(0..<12))]
    try require(isFixed || pair != [7, 3], "the rare pair")
  },
  Program("random number") { _, isFixed in
    try require(isFixed || Int.random(in: 0..<100) != 42, "the rare number")
  },
  Program("UUID") { _, isFixed in
    try require(isFixed || !UUID().uuidString.hasPrefix("A"), "the rare identifier")
  },
  Program("late work") { sim, isFixed in
    let start = sim.elapsed
    let timer = Task { try await sim.clock.sleep(for: .milliseconds(5)) }
    for _ in 0..<3 { await Task.yield() }
    let isLate = sim.elapsed > start
    try await timer.value
    try require(isFixed || !isLate, "the timer overtook the work")
  },
]
