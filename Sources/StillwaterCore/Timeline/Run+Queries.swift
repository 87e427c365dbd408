import CInterpose

// What the doubles ask about a run.
@available(Stillwater 1, *)
extension Run {
  /// Whether the caller is in a run that wants a trace.
  package static var isTraceWanted: Bool {
    #if INTERPOSED
      // Every call of a spy asks, and a debug build is slow even to copy a `nil` run.
      if Int(bitPattern: stillwater_current_run()) == 0 { return false }
    #endif
    return current?.wantsTrace == true
  }

  /// Whether the run has a failure already, of which another might be only a consequence.
  package var hasFailed: Bool { !journal.isClean }
}
