/// The part of a sampling strategy that orders ready steps. `Sampler` does the rest.
package protocol SamplingMethod: AnyObject {
  /// How a report names it.
  var name: String { get }
  /// Prepares a run. `length` is the most step decisions seen in a run, or zero before the first.
  func beginRun(seed: UInt64, length: Int)
  /// Returns the index of the option to run.
  func pick(_ decision: Decision) -> Int
}
