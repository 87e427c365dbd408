import StillwaterKernel

/// The hosts of a run: starts, pauses and crashes them, and gives each step its host's statics.
///
/// Call its methods with capture paused.
@available(Stillwater 1, *)
package final class HostTable {
  package private(set) var all: [Host] = []
  let statics: HostStatics?
  private unowned(unsafe) let run: Run
  private var starting: [(boot: Boot, maker: Agent?)] = []

  init(in run: Run) {
    self.run = run
    statics = run.settings.statics.map(HostStatics.init)
    run.scheduler.clock.wrap = { [unowned(unsafe) scheduler = run.scheduler] timer in
      scheduler.bootOfNewWork.map { HostedTimer(timer, of: $0, in: scheduler) } ?? timer
    }
  }

  var areAllDown: Bool { all.allSatisfy { $0.boot == nil } }

  /// Names are compared as a name server would, whatever their case.
  package subscript(name: String) -> Host? {
    all.first { $0.name.lowercased() == name.lowercased() }
  }

  package func add(named name: String) -> Host {
    let host = Host(named: name, number: all.count + 1)
    all.append(host)
    let boot = Boot(of: host)
    (host.boot, boot.isPaused) = (boot, true)
    starting.append((boot, run.scheduler.current))
    run.scheduler.events.detail(.unknownUse)
    tell(.added(host))
    return host
  }

  /// Call it before each pick. A new host starts once its maker has come to a wait, and not at a mere interruption.
  /// So hosts that are made one after another find each other's names.
  func admitNewHosts() {
    guard !starting.isEmpty else { return }
    let isMaking = { (maker: Agent?) in maker?.state == .ready && maker?.pending.kind == .resume }
    for (boot, maker) in starting where !isMaking(maker) && boot.host.endOfPause == nil {
      boot.isPaused = false
      run.scheduler.gate.resume(boot)
    }
    starting.removeAll { !isMaking($0.maker) }
  }

  package func crash(_ host: Host, _ crash: Host.Crash, at location: SourceLine) {
    performAway(from: host) {
      HostCrash(of: host, in: self.run).perform(crash, at: .line(location))
    }
  }

  /// `launch` starts the host's main function.
  package func restart(_ host: Host, at location: SourceLine, launch: @escaping () -> Void) {
    performAway(from: host) { [self] in
      if host.boot != nil { HostCrash(of: host, in: run).perform(.kill, at: .line(location)) }
      (host.boot, host.isOff, host.chance) = (Boot(of: host), false, nil)
      note("starts again", by: host, at: .line(location))
      tell(.restarted(host))
      run.asUserCode(launch)
    }
  }

  package func allowCrashing(_ host: Host, _ crash: Host.Crash) {
    let chance = CrashChance(of: host, crash, in: run)
    host.chance = chance
    run.scheduler.picker.allowCancelling(chance)
    run.scheduler.events.detail(.unknownUse)
  }

  /// A pause that is longer already stays as it is.
  package func pause(_ host: Host, until end: Int64, at location: SourceLine) {
    guard let boot = host.boot, end > max(run.scheduler.clock.now, host.endOfPause?.time ?? 0)
    else { return }
    note(
      "is paused for \(formatTime(end - run.scheduler.clock.now))", by: host, at: .line(location))
    run.scheduler.events.detail(.unknownUse)
    host.endOfPause?.alarm.cancel()
    let alarm = Alarm(isExact: true) { [unowned self] in
      note("goes on after its pause", by: host)
      boot.isPaused = false
      run.scheduler.gate.resume(boot)
    }
    (boot.isPaused, host.endOfPause) = (true, (alarm, end))
    run.scheduler.acting(for: nil) { run.scheduler.clock.add(alarm, at: end) }
    if run.scheduler.current?.boot === boot { run.parking.yield() }
  }

  package func setClockOffset(of host: Host, to offset: Int64) {
    host.clockOffset = offset
    run.tracer?.note(
      "sets the clock of \(host.name) \(formatTime(abs(offset))) \(offset < 0 ? "behind" : "ahead")"
    )
    run.scheduler.events.detail(.unknownUse)
    run.refreshThread()
  }

  /// Stops every host, since its work is no leftover. Call it from no host's step.
  func endAll() {
    for host in all where host.boot != nil {
      HostCrash(of: host, in: run).perform(.endOfRun, at: .unknown)
    }
  }

  /// Whether two agents find different memory at one address, since it is a static and their hosts differ.
  func areApart(_ first: Agent, _ second: Agent?, at address: UInt) -> Bool {
    first.boot !== second?.boot && statics?.holds(address) == true
  }

  func tell(_ event: HostEvent) {
    for model in run.models { model.hostsDidChange(event) }
  }

  private func note(_ text: String, by host: Host, at place: Place = .unknown) {
    guard run.isReported else { return }
    run.journal.add(
      TraceRow(
        step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: Name(host),
        event: .note(text), place: place))
  }

  /// A step cannot drop its own frames and go on, so a host that crashes itself leaves that to another step.
  private func performAway(from host: Host, _ work: @escaping () -> Void) {
    run.parking.yield()
    guard let boot = host.boot, run.scheduler.current?.boot === boot else {
      work()
      return run.refreshThread()
    }
    let step = ClosureWork(name: nil) { withoutCapture(work) }
    let agent = run.scheduler.acting(for: nil) { run.scheduler.spawn(step) }
    run.scheduler.postFirst(agent)
    run.scheduler.picker.favour(agent)
    run.parking.sleep(until: VirtualClock.never)
  }
}
