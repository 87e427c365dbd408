import CInterpose
import StillwaterKernel

/// Who holds and who wants each lock, in a run that has stalled.
@available(Stillwater 1, *)
struct LockReport {
  /// A task's status lock is inside the task, which is smaller than this.
  private static let taskSize: Int = 256

  private let run: Run
  private let contended: [(lock: UnsafeRawPointer, waiter: Agent, holder: Agent?)]
  /// The locks that are waited for, each once. A report numbers them in this order.
  private var locks: [UnsafeRawPointer] = []
  /// For each of those, the property that holds it, if that was looked for and found.
  private var properties: [String?] = []

  init(of run: Run) {
    self.run = run
    contended = run.locks.contended
    for (lock, _, holder) in contended where holder != nil && !locks.contains(lock) {
      locks.append(lock)
    }
    // Looking takes milliseconds, and a reduction comes to the same deadlock in run after run.
    guard run.isReported, !locks.isEmpty else { return }
    let waiting = run.parking.steps.filter { step in contended.contains { $0.waiter === step.agent }
    }
    let names = LockName(
      searchingStacksFrom: waiting.compactMap(\.frame) + [stillwater_current_frame()])
    properties = locks.map(names.of)
  }

  /// Whether a step waits with no deadline for a lock whose holder is not known.
  var hasUnexplainedWait: Bool {
    contended.contains { $0.holder == nil && !$0.waiter.hasDeadline }
  }

  var advice: [String] {
    if let name = locks.lazy.compactMap(Self.nameOfStatic).first {
      return [
        """
        Whoever uses `\(name)` waits until its initializer has ended. So that initializer must not wait for \
        a queue, a lock or a thread on which the static may be used.
        """
      ]
    }
    if run.locks.hasReaderBehindWriter {
      return [
        """
        This read-write lock lets no reader in while a writer waits, not even one that is reading already. Do \
        not take it twice.
        """
      ]
    }
    guard locks.contains(where: { task(owning: $0) != nil }) else { return [] }
    return [
      """
      A cancellation handler runs under its task's status lock, and resuming that task needs the \
      same lock. Take the continuation out under your lock, and resume it after unlocking.
      """
    ]
  }

  func lock(wantedBy agent: Agent) -> String? {
    contended.first { $0.waiter === agent && $0.holder != nil }.map { name(of: $0.lock) }
  }

  /// Only those that somebody waits for.
  func locks(heldBy agent: Agent) -> [String] {
    addresses(heldBy: agent).map(name)
  }

  /// Where an agent took the locks that others wait for, as far as that was seen.
  func takings(by agent: Agent) -> [Party] {
    let model = run.locks
    let holds: [LockHold] = model.holds(of: agent)
    let unnamed: [LockHold] = holds.filter { $0.lock == nil }
    let who: Name =
      agent.who ?? Name(text: model.keptLocks.first { $0.agent === agent }?.name ?? "a step")
    return addresses(heldBy: agent).flatMap { lock -> [Party] in
      let exact: LockHold? = holds.first { $0.lock.map { UnsafeRawPointer($0.address) } == lock }
      let candidates: [LockHold] = exact.map { [$0] } ?? (task(owning: lock) == nil ? unnamed : [])
      // Of several calls of `Mutex.withLock` that are nested, any may be the one.
      let what: String = candidates.count == 1 ? name(of: lock) : "a Mutex"
      return candidates.map {
        Party(who: who, state: "took \(what)", place: Place($0.callers))
      }
    }
  }

  /// The rows for every holder.
  var takings: [Party] {
    var holders: [Agent] = []
    for case (_, _, let holder?) in contended where !holders.contains(where: { $0 === holder }) {
      holders.append(holder)
    }
    return holders.flatMap(takings)
  }

  private func addresses(heldBy agent: Agent) -> [UnsafeRawPointer] {
    locks.filter { lock in contended.contains { $0.lock == lock && $0.holder === agent } }
  }

  private func task(owning lock: UnsafeRawPointer) -> SimulatedTask? {
    run.tasks.all.first { (0..<Self.taskSize).contains(lock - UnsafeRawPointer($0.address)) }
  }

  /// A static's lock is the second half of its token.
  private static func nameOfStatic(lockedBy lock: UnsafeRawPointer) -> String? {
    StaticTable.shared.name(guardedBy: UnsafeMutableRawPointer(mutating: lock - 4))
  }

  private func name(of lock: UnsafeRawPointer) -> String {
    if let name: String = task(owning: lock)?.name { return "the status lock of \(name)" }
    if let name = Self.nameOfStatic(lockedBy: lock) { return "the initializer of \(name)" }
    if let index = locks.firstIndex(of: lock),
      let property = properties.dropFirst(index).first ?? nil
    {
      let namesakes = properties.indices.filter { properties[$0] == property }
      return namesakes.count > 1 ? "\(property)#\(namesakes.count { $0 <= index })" : property
    }
    return "lock \((locks.filter { task(owning: $0) == nil }.firstIndex(of: lock) ?? 0) + 1)"
  }
}
