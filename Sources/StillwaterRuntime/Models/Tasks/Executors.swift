import CInterpose

@available(Stillwater 1, *)
extension StillwaterExecutor {
  static var generic: StillwaterExecutor { StillwaterExecutor() }

  nonisolated(unsafe) static let main: StillwaterExecutor = StillwaterExecutor(
    MainActor.sharedUnownedExecutor)

  init(_ executor: UnownedSerialExecutor) {
    self = unsafeBitCast(executor, to: StillwaterExecutor.self)
  }

  /// Whether it is one that a program has written.
  var isCustom: Bool { implementation != 0 && !isMain }
  var isMain: Bool { identity == Self.main.identity }
}

extension Task {
  /// The runtime's own object for the task.
  var address: UnsafeMutableRawPointer { unsafeBitCast(self, to: UnsafeMutableRawPointer.self) }
}
