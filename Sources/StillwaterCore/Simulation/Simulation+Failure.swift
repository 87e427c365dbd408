@available(Stillwater 1, *)
extension Simulation {
  /// Why a run failed, and how to see it again.
  public struct Failure: Error, Sendable, CustomStringConvertible {
    /// The sorts of failure. More may be added.
    public struct Kind: Hashable, Sendable, CustomStringConvertible {
      /// The kind's name, such as `deadlock`.
      public let description: String

      /// The body threw.
      public static let threw: Kind = Kind(description: "threw")
      /// An assertion, a spy's check or a wait failed.
      public static let assertion: Kind = Kind(description: "assertion")
      /// The body is waiting, and nothing can wake it.
      public static let deadlock: Kind = Kind(description: "deadlock")
      /// The body returned while other work was unfinished.
      public static let leak: Kind = Kind(description: "leak")
      /// The run took more steps than its limit.
      public static let stepLimit: Kind = Kind(description: "stepLimit")
      /// A step held its thread, and would not give it back.
      public static let blocked: Kind = Kind(description: "blocked")
      /// Work got out of the simulation's control.
      public static let escaped: Kind = Kind(description: "escaped")
      /// The same schedule did not give the same run.
      public static let diverged: Kind = Kind(description: "diverged")
      /// Stillwater was called in a way that has no meaning.
      public static let misuse: Kind = Kind(description: "misuse")
    }

    package let report: Report

    /// The failing schedule, for `.replay(_:)`. Empty if no run took place.
    public let token: String

    /// The sort of failure.
    public var kind: Kind { report.finding.kind }

    /// The whole report.
    public var description: String { report.text }
  }
}
