import CInterpose
import StillwaterRuntime

extension StillwaterRunLoopHooks {
  static var all: StillwaterRunLoopHooks {
    StillwaterRunLoopHooks(
      current: { loops($0).callersLoop.real },
      isSimulated: { address, loop, isAdding in
        if loops(address)[loop] != nil { return true }
        if isAdding { RunHandle(at: address).stop(with: .escaped(.runLoop, place: .here)) }
        return false
      },
      add: { loops($0)[$1]?.add($3, as: $2, in: LoopMode($4)) },
      remove: { loops($0)[$1]?.items.remove($2, from: LoopMode($3)) },
      contains: { loops($0)[$1]?.items.contains($2, in: LoopMode($3)) == true },
      perform: { loops($0)[$1]?.perform($3, in: LoopMode.all(in: $2)) },
      addCommonMode: { loops($0)[$1]?.items.commonModes.insert(LoopMode($2)) },
      stop: { loops($0)[$1]?.stop() },
      wake: { loops($0)[$1]?.wakeUp() },
      isWaiting: { loops($0)[$1]?.isWaiting == true },
      isFinished: { loops($0)[$1]?.isFinished(in: LoopMode($2)) != false },
      copyMode: { loops($0)[$1]?.currentMode?.retainedString() },
      nextFireDate: { loops($0)[$1]?.nextFireDate(in: LoopMode($2)) ?? 0 },
      run: { run, mode, seconds, returnsAfterSource in
        loops(run).callersLoop.run(
          in: mode.map(LoopMode.init) ?? .default, for: seconds,
          returnsAfterSource: returnsAfterSource
        ).rawValue
      },
      invalidated: { loops($0).loop(holding: $1)?.items.remove($1, from: nil) },
      rescheduled: { loops($0).loop(holding: $1)?.reschedule($1) },
      signalled: { loops($0).loop(holding: $1)?.items.source($1)?.isSignalled = true })
  }
}

private func loops(_ run: RunHandle.Address) -> RunLoopModel {
  RunHandle(at: run).model(RunLoopModel.self)
}
