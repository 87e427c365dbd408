#if INTERPOSED
  import CInterpose

  extension StillwaterThreadHooks {
    static var all: StillwaterThreadHooks {
      StillwaterThreadHooks(
        isOnMain: { QueueIdentity(in: Run.at($0)).isOnMain },
        answerGetter: { run, getter in
          let answer: AnyObject? = Run.at(run).model(MainThreadModel.self).answer(getter)
          return answer.map { Unmanaged.passRetained($0).toOpaque() }
        },
        escape: { report($1, in: Run.at($0)) })
    }
  }

  private func report(_ escape: StillwaterEscape, in run: Run) {
    let place: Place = .here
    switch escape {
    case .thread where place.addresses.contains(where: Toolchain.isInXCTest):
      // That thread would time out during a later test, and XCTest would trap.
      run.parking.halt(with: .escaped(.xctestWait, place: place))
    case .runLoop:
      // A run loop waits for a clock that is standing still, so its caller would spin for ever.
      run.parking.halt(with: .escaped(.runLoop, place: place))
    case .thread: run.stop(with: .escaped(.thread, place: place))
    case .timer: run.stop(with: .escaped(.timer, place: place))
    }
  }
#endif
