#if INTERPOSED
  import CInterpose

  /// What a complete search must add about this way of capturing.
  let modeCaveat: String = ""

  /// Connects the interposed symbols to the model. Returns what is wrong, if that cannot be done.
  func installCapture() -> String? {
    guard stillwater_dispatch_layout_holds() else {
      return "Dispatch's objects are not laid out as expected."
    }
    installHooks()
    return nil
  }

  private func installHooks() {
    stillwater_install_hooks(
      StillwaterHooks(
        hopExecutor: HopExecutor.reference,
        enqueueJob: { Run.take($1, isOnMain: $2, caller: $0) },
        enqueueSleep: { run($0).startSleep(until: $1, job: $2) },
        hop: { caller, task, target in
          guard let task: TaskStep = TaskStep.of(task) else { return .runtime }
          return Run.route(hopOf: task, to: target, caller: caller)
        },
        taskCreated: { caller, task, isToStart, executor, name in
          var givenName: String?
          if let name { givenName = String(cString: name) }
          run(caller).adopt(task, named: givenName, startingOn: isToStart ? executor : nil)
        },
        deinitOnActor: { run($0).takeDeinit(of: $1, work: $2, on: $3) },
        lendTaskLocal: { caller, key, result in
          guard let lent: LentTaskLocal = run(caller).settings.lentTaskLocal, lent.key == key
          else { return false }
          lent.copyValue(result)
          return true
        },
        async: { model($0).async($2, on: $1, isBarrier: $3, group: $4) },
        after: { model($0).async($3, on: $2, at: $1) },
        sync: { model($0).sync($2, on: $1, isBarrier: $3) },
        apply: { model($0).concurrentPerform($2, iterations: $1) },
        workItemCreated: { model($0).operations.addIfOperation($1, code: $2) },
        objectChanged: { run($0).dispatchModel?.objectChanged($1) },
        objectSuspended: { model($0).suspensionChanged(of: $1, by: 1) },
        objectResumed: { model($0).suspensionChanged(of: $1, by: -1) },
        objectReleased: { model($0).takeLastRelease(of: $1) },
        checkQueue: { run($0).check($2, queue: $1) },
        currentQueue: { run($0).currentLane?.queue },
        isOnMain: { run($0).isOn(stillwater_main_queue()) },
        answerGetter: { model($0).answer($1).map { Unmanaged.passRetained($0).toOpaque() } },
        waitForSemaphore: { model($0).semaphores.wait(for: $1, until: $2) },
        signalSemaphore: { model($0).semaphores.signal($1) },
        waitForGroup: { model($0).groups.wait(for: $1, until: $2) },
        notifyGroup: { model($0).notify($3, on: $2, when: $1) },
        groupLeft: { _ = run($0).dispatchModel?.groups.releaseIfEmpty($1) },
        sourceCreated: { model($0).addSource($1, kind: stillwater_source_kind($2)) },
        setTimer: { model($0).sources.setTimer(of: $1, start: $2, interval: $3) },
        setHandler: { model($0).sources[$1]?.setHandler($3, for: $2) != nil },
        setSleepHandler: { model($0).sources[$1]?.setSleepHandler($2) != nil },
        mergeData: { model($0).sources[$1]?.merge($2) != nil },
        readData: { caller, source, value in
          guard let source: Source = model(caller).sources[source] else { return false }
          value.pointee = source.data
          return true
        },
        sleepThread: { run($0).sleepThread(nanoseconds: $1) },
        waitForLock: { run($0).waitForLock(owner: $1, until: $2) },
        waitForCondition: { model($0).conditions.wait(for: $1, until: $2) },
        signalCondition: { run($0).dispatchModel?.conditions.signal($1, wakesAll: $2) },
        escape: { run($0).noticeEscape($1) }
      ))
  }

  private func run(_ pointer: UnsafeMutableRawPointer) -> Run {
    unsafeBitCast(pointer, to: Run.self)
  }

  private func model(_ pointer: UnsafeMutableRawPointer) -> DispatchModel {
    let run: Run = run(pointer)
    if let model: DispatchModel = run.dispatchModel { return model }
    let model: DispatchModel = DispatchModel(run: run)
    run.dispatchModel = model
    return model
  }

  extension Run {
    fileprivate func noticeEscape(_ kind: StillwaterEscape) {
      let place: Place = .here
      let escape: Escape =
        switch kind {
        case .thread: place.addresses.contains(where: Toolchain.isInXCTest) ? .xctestWait : .thread
        case .timer: .timer
        case .runLoop: .runLoop
        case .inputOutput: .inputOutput
        }
      stop(with: .escaped(escape, place: place))
      switch escape {
      // A run loop waits for a clock that is standing still, so its caller would spin for ever.
      case .runLoop: haltStep()
      // That thread would time out during a later test, and XCTest would trap.
      case .xctestWait: haltStep()
      default: break
      }
    }
  }
#endif
