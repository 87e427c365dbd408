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

  /// Whether the caller is known to be the task that runs a test. Swift 6.2 gives that no name.
  static var isInOwnTask: Bool {
    guard #available(macOS 26, iOS 26, tvOS 26, watchOS 26, visionOS 26, *) else { return false }
    return Task.name?.hasPrefix("[Swift Testing]") == true
  }

  /// The test whose issues the caller's are. In an exit test none is current, but issues are still
  /// sent to the parent's, so one stands in for it.
  static var running: Test? {
    guard current == nil, isInExitTest else { return current }
    return .__type(Test.self, traits: [], sourceLocation: #_sourceLocation)
  }
}
