import StillwaterRuntime

@available(Stillwater 1, *)
extension Simulation {
  /// Why a run failed, and how to see it again.
  public struct Failure: Error, Sendable, CustomStringConvertible {
    /// The sorts of failure. More may be added.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
      /// The kind's name, such as `deadlock`.
      public let description: String

      init(_ kind: Finding.Kind) {
        description = kind.rawValue
      }

      /// The body threw.
      public static let threw: Kind = Kind(.threw)
      /// An assertion, a spy's check or a wait failed.
      public static let assertion: Kind = Kind(.assertion)
      /// A step did what would end a process, such as failing a precondition.
      public static let trapped: Kind = Kind(.trapped)
      /// Two agents could use a variable at once, and one of them writes it.
      public static let dataRace: Kind = Kind(.dataRace)
      /// The body is waiting, and nothing can wake it.
      public static let deadlock: Kind = Kind(.deadlock)
      /// The body returned while other work was unfinished.
      public static let leak: Kind = Kind(.leak)
      /// The run took more steps than its limit.
      public static let stepLimit: Kind = Kind(.stepLimit)
      /// A step held its thread, and would not give it back.
      public static let blocked: Kind = Kind(.blocked)
      /// Work got out of the simulation's control.
      public static let escaped: Kind = Kind(.escaped)
      /// The same schedule did not give the same run.
      public static let diverged: Kind = Kind(.diverged)
      /// Stillwater was called in a way that has no meaning.
      public static let misuse: Kind = Kind(.misuse)
    }

    package let report: Report

    /// The failing schedule, for `.replay(_:)`. Empty if no run took place.
    public let token: String

    /// The sort of failure.
    public var kind: Kind { Kind(report.finding.kind) }

    /// The report. A long trace is folded, except in a replay.
    public var description: String { report.text }

    /// Every row of the trace, with nothing folded.
    public var trace: String { report.trace }

    /// The run as a page that needs no other file, and no network.
    public var html: String { report.html }
  }
}
