import StillwaterKernel

/// Reports a data race when it is witnessed: one agent is interrupted just before it uses some memory, another then
/// comes to use it, and one of them writes.
///
/// Both could go ahead at that instant, so nothing orders them: no lock, and no atomic or other means that we cannot
/// see. Nor can the memory have been freed and used again in between, unless the first uses it after its end.
@available(Stillwater 1, *)
struct RaceWitness {
  let run: Run

  func check(_ access: PendingAccess) {
    guard run.points.interest.watchesVariables, let agent = run.scheduler.current,
      run.ending.windDown == nil
    else { return }
    for other in run.points.interruptions {
      guard let pending = other.access, pending.races(with: access) else { continue }
      let address = max(pending.address, access.address)
      guard !run.points.addresses.isLockStorage(address),
        run.hostsIfUsed?.areApart(other.agent, agent, at: address) != true
      else { continue }
      let name = VariableName.at(address)
      if let name, run.heartbeat.holdingOffWatchdog({ run.settings.knownRaces.waive(name) }) {
        return
      }
      run.heartbeat.enter(.engine)
      let verb = { (use: PendingAccess) in
        (use.isWrite ? "writes it" : "reads it") + (use.way == .atomic ? " atomically" : "")
      }
      let earlier = Party(other.agent, verb(pending), run.parking.place(of: other.agent))
      let sides = [earlier, Party(agent, verb(access), .here)]
      // Demangling takes a tool, and only the run that is reported needs it.
      var finding = Finding.dataRace(
        on: run.isReported ? name.map(VariableName.readable) : nil, sides)
      finding.subject = name?.split(separator: ".").last.map(String.init)
      run.stop(with: finding)
      // Only one runs at a time, so two that race on a variable can go on once the verdict is in. Other memory may
      // be freed by one and then written by the other.
      if pending.way != .variable || access.way != .variable { run.ending.isIntact = false }
      run.parking.yieldToStoppedRun()
      return
    }
  }
}
