import StillwaterKernel
import StillwaterRuntime
import StillwaterSearch

/// The thread that the caller would be on for real.
enum ThreadIdentity: Hashable {
  case main
  /// One that the user started.
  case thread(ObjectIdentifier)
  /// One of the pool's. Each task or block may have a different one, and so is given one.
  case pool(StableID?)

  init(ofCallerIn run: RunHandle) {
    let agent = run.caller
    if QueueIdentity(run: run).isOnMain {
      self = .main
    } else if let thread = agent?.work as? any ThreadWork {
      self = .thread(ObjectIdentifier(thread))
    } else {
      self = .pool(agent?.id)
    }
  }
}
