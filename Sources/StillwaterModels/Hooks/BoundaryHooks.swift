import CInterpose
import StillwaterRuntime

extension StillwaterBoundaryHooks {
  static var all: StillwaterBoundaryHooks {
    StillwaterBoundaryHooks(
      refuse: { RunHandle(at: $0).refuse(Escape($1, subject: String(cString: $2))) },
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
