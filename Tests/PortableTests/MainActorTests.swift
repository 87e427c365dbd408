import Foundation
import Stillwater
import Testing

@Suite struct MainActorTests {
  @MainActor private final class Log {
    var entries: [String] = []

    func startChain(of length: Int) {
      guard length > 0 else { return entries.append("end") }
      Task { startChain(of: length - 1) }
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test func eachTaskIsAStepOfItsOwn() async {
    let outcome = await Explorer(.exhaustive()).run { @MainActor _ in
      let log = Log()
      let tasks = ["a", "b"].map { name in
        Task {
          await Task.yield()
          log.entries.append(name)
        }
      }
      for task in tasks { await task.value }
      if log.entries == ["b", "a"] { throw Bug() }
    }
    #expect(outcome.failure?.kind == .threw)
  }

  @available(macOS 15, iOS 18, *)
  @Test func tasksThatStartThereKeepTheirOrder() async {
    await explore(runs: 100) { @MainActor sim in
      let log = Log()
      for name in ["a", "b", "c"] { Task { log.entries.append(name) } }
      await sim.settle()
      #expect(log.entries == ["a", "b", "c"])
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test func aLongChainEndsBeforeTheTimelineSettles() async {
    await simulate { @MainActor sim in
      let log = Log()
      log.startChain(of: 200)
      await sim.settle()
      #expect(log.entries == ["end"])
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test func aTaskThatNeverLeavesItIsALeakAndIsNamed() async {
    let failure = await failure { sim in
      await Task.detached {
        _ = Task(name: "idler") { @MainActor in
          await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
        }
      }.value
      await sim.settle()
    }
    #expect(failure?.kind == .leak)
    #expect(failure?.description.contains("task \"idler\"") == true)
  }

  @available(macOS 15, iOS 18, *)
  @Test func aDeadlockSaysWhichTaskIsAwaited() async {
    let failure = await failure { _ in
      await Task(name: "idler") {
        await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
      }.value
    }
    #expect(
      failure?.description.contains("waiting for task \"idler\"") == true,
      "\(failure?.description ?? "")")
  }

  @available(macOS 15, iOS 18, *)
  @Test func checksOfIsolationHold() async {
    await simulate { _ in
      let answer = await MainActor.run {
        MainActor.preconditionIsolated()
        dispatchPrecondition(condition: .onQueue(.main))
        return MainActor.assumeIsolated { 42 }
      }
      #expect(answer == 42)
    }
  }

  @available(macOS 15, iOS 18, *)
  @Test func ordinaryTasksBesideARunKeepTheRealOne() async {
    let log = Log()
    let real = Task {
      for _ in 0..<200 {
        await MainActor.run { log.entries.append("real") }
        await Task.yield()
      }
    }
    await explore(runs: 50) { sim in
      Task { @MainActor in log.entries.append("simulated") }
      await sim.settle()
    }
    await real.value
    #expect(await log.entries.count { $0 == "real" } == 200)
  }
}
