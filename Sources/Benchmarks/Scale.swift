import Foundation
import StillwaterHTTP
import StillwaterRuntime

/// Work whose size can be chosen.
struct Load: Sendable {
  let name: String
  let perform: @Sendable (_ count: Int) async -> Void

  static let passingRuns: Load = Load(name: "passing runs") { (count: Int) in
    await explore(runs: count) { _ in await loseAnUpdate() }
  }

  static let sleepers: Load = Load(name: "sleepers") { (count: Int) in
    await simulate { sim in
      for index: Int in 0..<count {
        // Scattered, so that timers do not arrive in the order that they fire in.
        Task { try await Task.sleep(for: .milliseconds(index * 7_919 % count)) }
      }
      await sim.advance(by: .milliseconds(count))
    }
  }

  /// Twelve runs take the default search through most of its strategies.
  static let searched: [Load] = [
    Load(name: "tasks") { (count: Int) in
      await explore(runs: 12) { _ in
        for _ in 0..<count { Task {} }
      }
    },
    Load(name: "blocks") { (count: Int) in
      await explore(runs: 12) { _ in
        for _ in 0..<count { DispatchQueue.global().async {} }
      }
    },
    Load(name: "queues") { (count: Int) in
      await explore(runs: 12) { _ in
        for _ in 0..<count { DispatchQueue(label: "benchmark").async {} }
      }
    },
    Load(name: "operations") { (count: Int) in
      await explore(runs: 12) { _ in
        let (queue, lock) = (OperationQueue(), NSLock())
        for _ in 0..<count { queue.addOperation { lock.withLock {} } }
        await withCheckedContinuation { done in queue.addBarrierBlock { done.resume() } }
      }
    },
    Load(name: "steps") { (count: Int) in
      await explore(runs: 12) { _ in
        let lock = NSLock()
        for _ in 0..<2 {
          Task {
            for _ in 0..<count / 2 {
              lock.withLock {}
              await Task.yield()
            }
          }
        }
      }
    },
  ]

  static let growing: [Load] = [
    sleepers,
    Load(name: "ready tasks") { (count: Int) in
      await simulate { _ in
        for _ in 0..<count { Task { await Task.yield() } }
      }
    },
    Load(name: "timers") { (count: Int) in
      await simulate { sim in
        await MainActor.run {
          for index in 0..<count {
            _ = Timer.scheduledTimer(withTimeInterval: Double(index), repeats: false) { _ in }
          }
        }
        await sim.advance(by: .seconds(count))
      }
    },
    Load(name: "queued blocks") { (count: Int) in
      await simulate { _ in await dispatch(times: count) }
    },
    Load(name: "stubs") { (count: Int) in
      await simulate { _ in
        let http: HTTPStubs = HTTPStubs()
        for index: Int in 0..<count {
          http.stub(.get("/towers/\(index)"), with: .status(204))
        }
        // The oldest stub is the last that a linear search would come to.
        guard let url: URL = URL(string: "http://stubs.invalid/towers/0") else { return }
        _ = try await http.session.data(from: url)
      }
    },
    Load(name: "spy calls") { (count: Int) in callSpy(times: count) },
  ]

  /// Runs that cannot give back everything.
  static let costly: [Load] = [
    Load(name: "runs that leave a block parked") { (count: Int) in
      let never: DispatchSemaphore = DispatchSemaphore(value: 0)
      await explore(runs: count, leftovers: .cancel) { _ in
        DispatchQueue.global().async { never.wait() }
        await loseAnUpdate()
      }
    },
    Load(name: "runs that trap") { (count: Int) in
      for _ in 0..<count where Timeline.controlsDispatch {
        _ = await Explorer(.fifo).run { _ in fatalError() }
      }
    },
  ]

  static let all: [Load] = searched + growing + costly + [passingRuns]

  /// Prints the seconds taken, the peak memory, and how much of that the work added.
  func printCost(count: Int) async {
    await perform(10)
    let before: Double = peakBytes()
    print(await seconds(each: 1) { await perform(count) }, peakBytes(), peakBytes() - before)
  }

  /// From the kernel's own count, since `getrusage` would include the parent's peak.
  private func peakBytes() -> Double {
    let status: String = (try? String(contentsOfFile: "/proc/self/status", encoding: .utf8)) ?? ""
    let line: Substring? = status.split(separator: "\n").first { $0.hasPrefix("VmHWM") }
    return (line.flatMap { Double($0.filter(\.isNumber)) } ?? 0) * 1_024
  }
}

/// Whether ten times the work takes about ten times the time and memory.
func measureScale(_ size: Size) throws {
  for load: Load in Load.searched where size.wants("A search of \(load.name)") {
    let (small, large) = try costs(of: load, at: 1_000, size)
    Row(work: "A search of 10,000 \(load.name): time", baseline: "1,000", target: 15)
      .report(large.map { $0[0] }, against: small.map { $0[0] })
    Row(
      work: "A search of 10,000 \(load.name): added memory", baseline: "1,000", target: 15,
      format: formatBytes
    )
    .report(large.map { $0[2] }, against: small.map { $0[2] })
  }

  for load: Load in Load.growing where size.wants(load.name) {
    let (small, large) = try costs(of: load, at: 10_000, size)
    Row(work: "100,000 \(load.name): time", baseline: "10,000", target: 15)
      .report(large.map { $0[0] }, against: small.map { $0[0] })
    Row(
      work: "100,000 \(load.name): added memory", baseline: "10,000", target: 12,
      format: formatBytes
    )
    .report(large.map { $0[2] }, against: small.map { $0[2] })
  }

  for load: Load in Load.costly where size.wants(load.name) {
    let added: Double = try numbers(fromChild: load.name, count: size(10_000))[2]
    print("| 10,000 \(load.name): added memory | \(formatBytes(added)) | | | | |")
  }

  let name: String = Load.passingRuns.name
  guard size.wants(name) else { return }
  Row(
    work: "Peak memory after 1,000,000 passing runs", baseline: "100,000", target: 1.2,
    format: formatBytes
  )
  .report(
    [try numbers(fromChild: name, count: size(1_000_000))[1]],
    against: [try numbers(fromChild: name, count: size(100_000))[1]])
}

private func costs(of load: Load, at count: Int, _ size: Size) throws
  -> (small: [[Double]], large: [[Double]])
{
  var costs: (small: [[Double]], large: [[Double]]) = ([], [])
  for _ in 0..<size.samples {
    costs.small.append(try numbers(fromChild: load.name, count: size(count)))
    costs.large.append(try numbers(fromChild: load.name, count: size(10 * count)))
  }
  return costs
}
