#if os(Linux)
  import Glibc
  import Synchronization

  /// The programs that were launched in a group of their own. Whatever such a program has started ends with it.
  package enum ProcessGroups {
    private static let state: Mutex<(leaders: Set<pid_t>, isClosed: Bool)> = Mutex(([], false))

    package static var areAllGone: Bool { state.withLock { $0.leaders.isEmpty } }

    static func add(_ leader: pid_t) {
      state.withLock { state in
        state.leaders.insert(leader)
        if state.isClosed { kill(-leader, SIGKILL) }
      }
    }

    /// Does nothing if `leader` is not one of them, or is no longer.
    package static func end(_ leader: pid_t) {
      state.withLock { if $0.leaders.remove(leader) != nil { kill(-leader, SIGKILL) } }
    }

    /// Ends them all, and any that is launched later.
    package static func close() {
      state.withLock { state in
        state.isClosed = true
        for leader in state.leaders { kill(-leader, SIGKILL) }
      }
    }
  }
#endif
