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
      },
      findHost: { run, name, buffer, size in
        write(RunHandle(at: run).hosts?[String(cString: name)]?.address, to: buffer, size: size)
      },
      nameHost: { run, address, buffer, size in
        let run = RunHandle(at: run)
        let host =
          address.map { address in run.hosts?.all.first { $0.address == String(cString: address) } }
          ?? run.boot?.host
        return write(host?.name, to: buffer, size: size)
      },
      keepOutput: { run, descriptor, bytes, count in
        StandardStreams.keep(
          UnsafeRawBufferPointer(start: bytes, count: count), for: descriptor,
          in: RunHandle(at: run))
      })
  }
}

/// Returns false if there is no text, or no room for it.
private func write(_ text: String?, to buffer: UnsafeMutablePointer<CChar>, size: Int) -> Bool {
  guard let bytes = text.map({ Array($0.utf8CString) }), bytes.count <= size else { return false }
  buffer.update(from: bytes, count: bytes.count)
  return true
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
