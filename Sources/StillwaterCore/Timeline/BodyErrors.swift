/// An error whose failure has been recorded already, so that it need not be reported again.
@available(Stillwater 1, *)
package protocol ReportedError: Error {}

/// Ends a body whose test has been cancelled. That is no failure, and neither is what it leaves.
@available(Stillwater 1, *)
package struct BodySkipped: Error {
  package init() {}
}
