import Foundation
import Stillwater

/// Runs the code in `AppCode.swift` under simulation, and prints what happens.
@main struct Tour {
  struct Overdrawn: Error {
    let balance: Int
  }

  static func main() async {
    let race: Simulation.Failure? = await stop("A race: two withdrawals", fails: true) {
      await Explorer().run { _ in try await withdrawTwice { await $0.withdraw(60) } }
    }
    await stop("The same schedule again, from its token", fails: true) {
      await Explorer(.replay(race?.token ?? "")).run { _ in
        try await withdrawTwice { await $0.withdraw(60) }
      }
    }
    await stop("The fixed version, under every schedule") {
      await Explorer(.exhaustive(), runs: 100_000).run { _ in
        try await withdrawTwice { await $0.withdrawSafely(60) }
      }
    }
    if Timeline.controlsDispatch {
      #if DEBUG
        await stop("A data race, with no await in sight", fails: true) {
          await Explorer().run { _ in
            let thumbnails: Thumbnails = Thumbnails()
            DispatchQueue.concurrentPerform(iterations: 2) { _ = thumbnails.thumbnail(for: $0) }
          }
        }
      #endif
      await stop("A debounce of 300 ms") { await Explorer(.fifo).run(debounce) }
      await stop("A day of exponential backoff") { await Explorer(.fifo).run(backOff) }
      await stop("A deadlock between two queues", fails: true) {
        await Explorer(.fifo).run { _ in print(readSettings(on: DispatchQueue(label: "db"))) }
      }
    }
  }

  nonisolated static func withdrawTwice(
    _ withdraw: @escaping @Sendable (Account) async -> Void
  ) async throws {
    let account: Account = Account()
    async let first: Void = withdraw(account)
    async let second: Void = withdraw(account)
    _ = await (first, second)
    let balance: Int = await account.balance
    if balance < 0 { throw Overdrawn(balance: balance) }
  }

  @MainActor static func debounce(_ sim: Simulation) async {
    let field: SearchField = SearchField()
    for (text, pause) in [("s", 100), ("sw", 299), ("swift", 300)] {
      field.type(text)
      await sim.advance(by: .milliseconds(pause))
      print("Typed \"\(text)\" and waited \(pause) ms. Searches so far: \(field.searches)")
    }
  }

  static func backOff(_ sim: Simulation) async throws {
    let serverIsBack: Date = Date() + 86_400
    let attempts: Int = try await retry { Date() >= serverIsBack }
    print("Connected on attempt \(attempts), after \(sim.elapsed) of virtual time.")
  }

  /// Ends the process if the outcome is not the one that the tour expects.
  @discardableResult
  static func stop(
    _ title: String, fails: Bool = false, _ search: @MainActor () async -> Explorer.Outcome
  ) async -> Simulation.Failure? {
    print("── \(title)\n")
    let start: ContinuousClock.Instant = .now
    let outcome: Explorer.Outcome = await search()
    let milliseconds: Double = (ContinuousClock.now - start) / .milliseconds(1)
    if fails || outcome.failure != nil || outcome.runs > 1 { print(outcome) }
    print("(\(String(format: "%.1f", milliseconds)) ms of real time)\n")
    guard (outcome.failure != nil) == fails else { exit(1) }
    return outcome.failure
  }
}
