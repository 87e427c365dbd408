/// What the runs of a test that was never written for a simulation have shown about it.
///
/// Such a test may leave work behind, as it can for real. That is cancelled after the verdict, since the test has not
/// asked for a cancellation and must not fail by one.
@available(Stillwater 1, *)
package struct Adoption {
  /// The first leak that a run would have failed with.
  package var leftovers: Finding?
  /// Whether the test has called `simulate` or `explore`, and so has a mode after all.
  package var hasOwnSimulation: Bool = false

  package init() {}
}
