extension Run {
  /// Whether the run has a failure already, of which another might be only a consequence.
  package var hasFailed: Bool { !journal.isClean }
}
