import CInterpose
import StillwaterRuntime

extension StillwaterDispatchHooks {
  static var all: StillwaterDispatchHooks {
    StillwaterDispatchHooks(
      async: { queues($0).async($2, on: $1, isBarrier: $3, group: $4) },
      after: { queues($0).async($3, on: $2, at: $1) },
      sync: { queues($0).sync($2, on: $1, isBarrier: $3) },
      apply: { ConcurrentLoop(of: $2, count: $1, in: RunHandle(at: $0).announcing).perform() },
      workItemCreated: {
        RunHandle(at: $0).model(OperationModel.self).addIfOperation($1, code: $2)
      },
      objectChanged: { DispatchObject($1, in: RunHandle(at: $0)).didChange() },
      objectStarted: { DispatchObject($1, in: RunHandle(at: $0)).didStart() },
      sourceCancelling: { DispatchObject($1, in: RunHandle(at: $0)).willCancel() },
      objectSuspended: { DispatchObject($1, in: RunHandle(at: $0)).didSuspend() },
      objectResuming: { !DispatchObject($1, in: RunHandle(at: $0)).mayResume },
      objectReleased: { DispatchObject($1, in: RunHandle(at: $0)).takeLastRelease() },
      checkQueue: { QueueIdentity(run: RunHandle(at: $0)).check($2, queue: $1) },
      currentQueue: { QueueIdentity(run: RunHandle(at: $0)).innermostQueue },
      waitForSemaphore: { run, semaphore, time in
        blockingHook(in: run) { $0.model(SemaphoreModel.self).wait(for: semaphore, until: time) }
      },
      signalSemaphore: { RunHandle(at: $0).model(SemaphoreModel.self).signal($1) },
      waitForGroup: { run, group, time in
        blockingHook(in: run) { $0.model(GroupModel.self).wait(for: group, until: time) }
      },
      notifyGroup: { RunHandle(at: $0).model(GroupModel.self).notify($3, on: $2, when: $1) },
      groupEntered: { RunHandle(at: $0).model(GroupModel.self).didEnter($1) },
      groupLeft: { RunHandle(at: $0).model(GroupModel.self).didLeave($1) },
      needsStandIn: { sources($0).needsStandIn(for: stillwater_source_kind($1), handle: $2) },
      sourceCreated: { sources($0).add($1, kind: stillwater_source_kind($2), handle: $3) },
      setTimer: { DispatchObject($1, in: RunHandle(at: $0)).setTimer(start: $2, interval: $3) },
      setHandler: { DispatchObject($1, in: RunHandle(at: $0)).setHandler($3, for: $2) },
      mergeData: { DispatchObject($1, in: RunHandle(at: $0)).merge($2) },
      readData: { run, source, value in
        guard let source = sources(run)[source] else { return false }
        value.pointee = source.data
        return true
      },
      readHandle: { run, source, handle in
        guard let source = sources(run)[source] else { return false }
        handle.pointee = source.handle
        return true
      },
      inputOutput: { RunHandle(at: $0).report(.inputOutput) })
  }
}

private func queues(_ run: RunHandle.Address) -> QueueModel {
  RunHandle(at: run).model(QueueModel.self)
}

private func sources(_ run: RunHandle.Address) -> SourceModel {
  RunHandle(at: run).model(SourceModel.self)
}
