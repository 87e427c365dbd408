import StillwaterRuntime
import StillwaterSearch

/// Judges a body whose verdict takes further runs, and that makes its own cases, as `exploreOperations` does.
@available(Stillwater 1, *)
package protocol Reviewer: AnyObject {
  /// Is called after each run of the body, and may fail it.
  func review(_ run: Execution, of body: Body) async
  /// Returns a run of a smaller case that fails in the same way, or else `run` itself.
  func shrink(_ run: Execution, of body: Body, searching recipe: SearchRecipe) async -> Execution
}
