#if INTERPOSED
  import CInterpose

  extension StillwaterPointHooks {
    static var all: StillwaterPointHooks {
      StillwaterPointHooks(
        access: { run, points, address, isWrite, code, caller in
          var callers = StillwaterCallers()
          (callers.first, callers.second) = (code, caller)
          return VariablePoints.reach(
            address, isWrite: isWrite, from: callers, in: run, points: ThreadPoints.at(points))
        },
        allocated: { address, start, size in
          // Anything larger is a buffer, whose elements are no variables.
          let range = start..<start + min(size, 2_048)
          let run = Run.at(address)
          guard !run.heartbeat.isSeized else { return }
          run.scheduler.events.noteAllocation(at: range)
          run.points.addresses.forget(range)
        },
        sign: { run, sign, address, type, callers in
          keepingErrno {
            guard !Run.at(run).heartbeat.isSeized else { return }
            RunHandle(at: run).model(SignReader.self).read(
              sign, at: address, of: type, from: callers.pointee)
          }
        },
        weakReference: { run, points, callers, isAfter in
          let reference = WeakReferencePoints(run: Run.at(run), points: ThreadPoints.at(points))
          keepingErrno {
            isAfter
              ? reference.didRead(from: callers.pointee) : reference.willRead(from: callers.pointee)
          }
        },
        checkCancellation: {
          CancellationPoints(run: Run.at($0)).willCheck(
            from: $2.pointee, points: ThreadPoints.at($1))
        },
        cancelled: { CancellationPoints(run: Run.at($0)).didCancel($1, from: $2.pointee) },
        yield: { run, callers in
          // A library yields when a real thread is in its way, which no replay could repeat.
          guard ThreadPoints.isUsers(callers.pointee) else { return false }
          keepingErrno(Run.at(run).parking.yield)
          return true
        },
        preempted: { run, code, state in
          keepingErrno {
            // Our own code may be half way through changing the run.
            guard Author(returningTo: code + 1) != .stillwater else { return }
            if Run.at(run).heartbeat.isSeized { Worker.abandonStep() }
            RunHandle(at: run).model(StallBreaker.self).parkIfSpinning(in: state)
          }
        })
    }
  }
#endif
