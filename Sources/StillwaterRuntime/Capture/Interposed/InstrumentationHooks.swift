#if INTERPOSED
  import CInterpose

  private let ownCode: AddressTest = AddressTest { Author(returningTo: $0) == .stillwater }

  extension StillwaterInstrumentationHooks {
    static var all: StillwaterInstrumentationHooks {
      StillwaterInstrumentationHooks(
        memory: { run, points, address, size, use, isPoint, code, caller in
          var callers = StillwaterCallers()
          (callers.first, callers.second) = (code, caller)
          let access = PendingAccess(
            address: address, size: size, isWrite: use != .read,
            way: use == .inout ? .variable : .memory)
          MemoryPoints(in: run, points: points).reach(access, from: callers, isPoint: isPoint)
        },
        isOurs: { code in keepingErrno { ownCode.holds(for: code) } },
        willUseAtomic: { run, points, address, size, mayWrite, callers in
          let access = PendingAccess(address: address, size: size, isWrite: mayWrite, way: .atomic)
          return AtomicPoints(in: run, points: points).willUse(access, from: callers.pointee)
        },
        didUseAtomic: { AtomicPoints(in: $0, points: $1).didUse($2, finding: $3, hasChanged: $4) },
        mutexExchange: { LockCalls(in: $0, points: $1).exchange($2, isLock: $3, from: $4.pointee) })
    }
  }
#endif
