import CInterpose
import StillwaterRuntime

extension StillwaterBoundaryHooks {
  static var all: StillwaterBoundaryHooks {
    StillwaterBoundaryHooks(
      refuse: { address, way, subject in
        let run = RunHandle(at: address)
        guard way == .program, Place.here.addresses.contains(where: Toolchain.isInTesting) else {
          return run.refuse(Escape(way, subject: String(cString: subject)))
        }
        run.askForRealRun()
        run.refuse(.exitTest)
      },
      isLaunchingProcess: { _ in
        Place.here.addresses.filter(Toolchain.isInFoundation).contains {
          SymbolTable.name(at: $0)?.hasPrefix("$s10Foundation7ProcessC3run") == true
        }
      })
  }
}

extension Escape {
  fileprivate init(_ way: StillwaterWayOut, subject: String) {
    self =
      switch way {
      case .program: .program(subject)
      case .fork: .fork(subject)
      case .signal: .signalToProcess(subject)
      case .lookup: .lookup(subject)
      case .systemLog: .systemLog
      case .alarm: .alarm(subject)
      }
  }
}
