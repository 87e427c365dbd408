import CInterpose
import StillwaterRuntime

extension StillwaterThreadHooks {
  static var all: StillwaterThreadHooks {
    StillwaterThreadHooks(
      isOnMain: { QueueIdentity(run: RunHandle(at: $0)).isOnMain },
      answerGetter: { run, getter, caller in
        RunHandle(at: run).model(MainThreadModel.self).answer(getter, for: caller)
          .map { Unmanaged.passRetained($0).toOpaque() }
      },
      readSpecific: { RunHandle(at: $0).model(ThreadLocalModel.self).read($1, into: $2) },
      writeSpecific: { RunHandle(at: $0).model(ThreadLocalModel.self).write($2, for: $1) },
      nameThread: {
        RunHandle(at: $0).model(ThreadModel.self).names[$1] = $2.load(as: String?.self)
      },
      startThread: { RunHandle(at: $0).model(ThreadModel.self).start($1) },
      joinThread: { RunHandle(at: $0).model(ThreadModel.self).join($1, until: $2) },
      raiseSignal: { RunHandle(at: $0).model(SourceModel.self).raise($1) },
      awaitInitializer: { RunHandle(at: $0).process.awaitInitializer(guardedBy: $1) },
      enterInitializer: { RunHandle(at: $0).initializers.enter($1) },
      leaveInitializer: { RunHandle(at: $0).initializers.leave($1) })
  }
}
