/// An error whose failure has been recorded already, so that it need not be reported again.
package protocol ReportedError: Error {}

extension Error {
  /// Whether this is a `ReportedError`, or that of `XCTUnwrap`, whose type is not public.
  package var isAlreadyReported: Bool {
    self is any ReportedError || "\(type(of: self))" == "XCTestErrorWhileUnwrappingOptional"
  }
}

/// Ends a body whose test has been cancelled. That is no failure, and neither is what it leaves.
package struct BodySkipped: Error {
  package init() {}
}
