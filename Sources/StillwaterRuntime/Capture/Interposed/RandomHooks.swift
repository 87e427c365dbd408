#if INTERPOSED
  import CInterpose

  extension StillwaterRandomHooks {
    static var all: StillwaterRandomHooks {
      StillwaterRandomHooks(
        fillRandom: { run, bytes, count in
          random(run)?.fill(UnsafeMutableRawBufferPointer(start: bytes, count: count)) != nil
        },
        fillUUID: { run, bytes, callers in
          // A library's own identifiers would only make each token longer.
          guard ThreadPoints.site(of: callers.pointee)?.role == .point else { return false }
          return random(run)?.fillUUID(UnsafeMutableRawBufferPointer(start: bytes, count: 16))
            != nil
        },
        generators: { Run.at($0).model(RandomModel.self).generators })
    }
  }

  private func random(_ address: Run.Address) -> RandomModel? {
    let run: Run = Run.at(address)
    return run.scheduler.rules.controlsRandomness ? run.model(RandomModel.self) : nil
  }
#endif
