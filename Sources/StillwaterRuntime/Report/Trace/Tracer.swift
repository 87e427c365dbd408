import CInterpose
import Foundation
import StillwaterKernel
import StillwaterSearch

/// Writes a row for each step of a run that is traced: who woke it, whom it overtook, how it ended.
@available(Stillwater 1, *)
final class Tracer: EventReader {
  private static let rivalLimit: Int = 4
  private static let useLimit: Int = 64

  private unowned(unsafe) let run: Run
  /// For each agent that has been woken and has not run since, the step that did it.
  private var causes: [StableID: Int] = [:]
  /// The agents that were first in line at the last pick.
  private var front: [Agent] = []
  private var stepInProgress: (agent: Agent, row: Int)?

  init(run: Run) {
    self.run = run
  }

  func read(_ event: Event, by agent: Agent?) {
    switch (event, agent) {
    case (.wake(let woken, _), _): causes[woken] = run.scheduler.stepCount
    case (.interrupt, let agent?): noteInterruption(of: agent)
    case (.pick(let isForced), let agent?):
      noteStep(of: agent, isForced: isForced)
      if run.settings.stepToBreakAt == run.scheduler.stepCount { raise(SIGTRAP) }
      if run.purpose == .trace(lastStep: run.scheduler.stepCount) { run.scheduler.stop() }
    default: break
    }
  }

  func noteComingPick() {
    front = Array(run.scheduler.readyAgents.prefix(Self.rivalLimit))
  }

  private func noteStep(of agent: Agent, isForced: Bool) {
    let showsLane = agent.isTask || agent.pending.kind == .enter
    let overtaken: [Agent] = isForced ? front.prefix { $0 !== agent } : []
    let details = TraceRow.Step(
      agent: agent.number, lane: showsLane ? agent.pending.lane.map(Name.init) : nil,
      isTask: agent.isTask,
      isPlumbing: agent.isPlumbing || agent.pending.lane?.name == Name.sessionQueue,
      cause: causes.removeValue(forKey: agent.id),
      overtaken: overtaken.map { TraceRow.Rival(agent: $0.number, who: $0.who) })
    let row = TraceRow(
      step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: agent.who, event: .step,
      place: run.parking.place(of: agent) ?? agent.place, isForced: isForced, details: details)
    stepInProgress = run.journal.add(row).map { (agent, $0) }
    front = []
  }

  func noteUse(of address: UInt, isWrite: Bool, at site: CallSite.Reference) {
    guard let (agent, row) = stepInProgress, agent.isTask else { return }
    run.journal.amend(row) { row in
      guard var step = row.details.take() else { return }
      if step.uses.isEmpty { step.firstUse = Place(site.pointee.callers) }
      if step.uses.count < Self.useLimit {
        step.uses[address] = isWrite || step.uses[address] == true
      }
      row.details = step
    }
  }

  private func noteInterruption(of agent: Agent) {
    run.journal.add(
      TraceRow(
        step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: agent.who,
        event: .interruption, place: .interrupted(stillwater_calling_frames())))
  }

  /// Adds what a model has to tell, as the caller's unless it is `by` something else.
  func note(_ text: String, isForced: Bool = false, by author: String? = nil) {
    let caller = author == nil ? run.scheduler.current : nil
    let row = TraceRow(
      step: run.scheduler.stepCount, time: run.scheduler.clock.now,
      who: author.map { Name(text: $0) } ?? caller?.who, event: .note(text),
      place: caller == nil ? .unknown : .usersCalls, isForced: isForced)
    run.journal.add(row)
  }

  func noteFault(_ text: String, by who: Name?, at place: Place, isForced: Bool) {
    run.journal.add(
      TraceRow(
        step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: who, event: .fault(text),
        place: place, isForced: isForced))
  }

  /// The step has returned, or has been parked.
  func noteEndOfStep() {
    guard let (agent, row) = stepInProgress.take(), agent.state != .finished else { return }
    let outcome = outcome(of: agent)
    let locks = run.locks.holds(of: agent).map { Place($0.callers) }
    run.journal.amend(row) {
      $0.details?.outcome = outcome
      $0.details?.locks = locks
    }
  }

  private func outcome(of agent: Agent) -> Party? {
    if agent.isParked {
      let wanted = agent.awaitedResource.map(Name.init)
      let state = wanted != nil ? "waits for" : agent.state == .blocked ? "sleeps" : ""
      var party = Party(agent, state, .unknown)
      (party.holds, party.wants) = (agent.heldNames, wanted)
      return party
    }
    guard let task = agent.work as? SimulatedTask, task.agent.state == .suspended, !task.isFinished
    else { return nil }
    return Party(suspended: task, at: .unknown)
  }
}
