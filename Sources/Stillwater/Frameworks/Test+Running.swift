import Testing

extension Test {
  /// Whether this process is the child of an exit test.
  static var isInExitTest: Bool {
    #if os(macOS) || os(Linux)
      ExitTest.current != nil
    #else
      false
    #endif
  }

  /// The test whose issues the caller's are. In an exit test none is current, but issues are still
  /// sent to the parent's, so one stands in for it.
  static var running: Test? {
    guard current == nil, isInExitTest else { return current }
    return .__type(Test.self, traits: [], sourceLocation: #_sourceLocation)
  }
}
