import CInterpose
import StillwaterRuntime

extension StillwaterRandomHooks {
  static var all: StillwaterRandomHooks {
    StillwaterRandomHooks(
      fillRandom: { run, bytes, count in
        RunHandle(at: run).model(RandomModel.self).fill(.init(start: bytes, count: count))
        return true
      },
      fillUUID: { run, bytes, callers in
        // A library's own identifiers would only make each token longer.
        guard RunHandle(at: run).isUsersCall(from: callers.pointee) else { return false }
        RunHandle(at: run).model(RandomModel.self).fillUUID(.init(start: bytes, count: 16))
        return true
      },
      generators: { RunHandle(at: $0).model(RandomModel.self).generators })
  }
}
