import StillwaterRuntime

@available(Stillwater 1, *)
extension Simulation {
  /// The kinds of fault that a search may inject. More may be added.
  public struct Faults: OptionSet, Hashable, Sendable {
    /// A write to a file, or the making of one, fails with `ENOSPC`.
    public static let diskFull: Faults = Faults(.diskFull)
    /// A read, a write or a sync of a file fails with `EIO`.
    public static let diskError: Faults = Faults(.diskError)
    /// A TCP connection is reset at both ends, as one of them reads or writes.
    public static let connectionReset: Faults = Faults(.connectionReset)
    /// A request of a `URLSession` loses its connection, before its stub or server gets it or after.
    public static let requestFailure: Faults = Faults(.requestFailure)

    /// Each kind of fault has one bit of this.
    public let rawValue: Int

    /// Takes the `rawValue` of another set.
    public init(rawValue: Int) {
      self.rawValue = rawValue
    }

    private init(_ kinds: StillwaterRuntime.Faults.Kinds) {
      rawValue = kinds.rawValue
    }
  }

  /// The faults that the search may inject from now on. A run has at most three, and `simulate` has none.
  public var faults: Faults {
    get {
      Faults(
        rawValue: timeline.allows("sim.faults", at: timeline.settings.location)
          ? timeline.faults.kinds.rawValue : 0)
    }
    set {
      guard timeline.allows("sim.faults", at: timeline.settings.location) else { return }
      guard Timeline.controlsDispatch || newValue.isSubset(of: .requestFailure) else {
        let message =
          "Without interposition, files and sockets are real, so only `.requestFailure` can be injected."
        timeline.fail(Finding(.misuse, message, at: timeline.settings.location))
        return
      }
      withoutCapture { timeline.faults.kinds = .init(rawValue: newValue.rawValue) }
    }
  }

  /// Whether a fault of your own strikes here. It draws on the same budget as `faults`, so it is nearly always false.
  public func fault(
    _ name: String, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) -> Bool {
    let location = SourceLine(fileID: fileID, filePath: filePath, line: line)
    guard timeline.allows("sim.fault(_:)", at: location) else { return false }
    var strikes = false
    withoutCapture {
      strikes = timeline.faults.strikes(name, at: location, deed: "meets the fault \"\(name)\"")
    }
    return strikes
  }
}
