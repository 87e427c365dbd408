/// Thrown by a wait that has failed the test, and has no value to return.
@available(Stillwater 1, *)
struct WaitFailure: ReportedError, CustomStringConvertible {
  let location: SourceLine

  var description: String {
    "the wait at \(location) failed, so the test cannot go on"
  }
}
