import CInterpose

@available(Stillwater 1, *)
extension StillwaterExecutor {
  static var generic: StillwaterExecutor { StillwaterExecutor() }

  nonisolated(unsafe) static let main: StillwaterExecutor = Capture.mainExecutor

  init(_ executor: UnownedSerialExecutor) {
    self = unsafeBitCast(executor, to: StillwaterExecutor.self)
  }

  /// Whether it is one that a program has written.
  var isCustom: Bool { implementation != 0 && !isMain }
  var isMain: Bool { identity == Self.main.identity }
}

extension TaskPriority {
  private static let classBounds: [TaskPriority] = [.background, .low, .medium, .high]

  /// An actor sorts its jobs only by this.
  var actorClass: UInt8 { UInt8(Self.classBounds.count { self > $0 }) }
}

extension Task {
  /// The runtime's own object for the task.
  var address: UnsafeMutableRawPointer { unsafeBitCast(self, to: UnsafeMutableRawPointer.self) }
}
