#if INTERPOSED
  import CInterpose

  extension StillwaterThreadHooks {
    static var all: StillwaterThreadHooks {
      StillwaterThreadHooks(
        isOnMain: { QueueIdentity(in: Run.at($0)).isOnMain },
        answerGetter: { run, getter, caller in
          Run.at(run).model(MainThreadModel.self).answer(getter, for: caller)
            .map { Unmanaged.passRetained($0).toOpaque() }
        },
        readSpecific: { Run.at($0).model(ThreadLocalModel.self).read($1, into: $2) },
        writeSpecific: { Run.at($0).model(ThreadLocalModel.self).write($2, for: $1) },
        startThread: { Run.at($0).model(ThreadModel.self).start($1) },
        joinThread: { Run.at($0).model(ThreadModel.self).join($1, until: $2) },
        raiseSignal: { Run.at($0).model(SourceModel.self).raise($1) },
        countInitializers: { address, change in
          let run: Run = Run.at(address)
          guard run.scheduler.rules.borrowsProcessWork, !run.heartbeat.isSeized else { return }
          run.scheduler.current?.initializerDepth += Int(change)
          if change < 0 { ProcessWork(of: run).awaitNewThreads() }
        })
    }
  }
#endif
