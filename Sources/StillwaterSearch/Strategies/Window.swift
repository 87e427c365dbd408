/// Shows a method only the oldest and the newest of very many options.
///
/// A method that ranks all that are ready takes time in their number at every step, which would make a
/// run quadratic. The others come into view as these are taken.
struct Window {
  /// How many are shown from each end.
  private static let reach: Int = 128

  private var shown: [Option] = []

  mutating func pick(_ decision: Decision, with method: any SamplingMethod) -> Int {
    let hidden = decision.count - 2 * Self.reach
    guard hidden > 0, !(method is RandomWalk) else { return method.pick(decision) }
    shown.removeAll(keepingCapacity: true)
    shown += Options(rebasing: decision.options[..<Self.reach])
    shown += Options(rebasing: decision.options[(Self.reach + hidden)...])
    let pick = shown.withUnsafeBufferPointer { method.pick(decision.narrowed(to: $0)) }
    return pick < Self.reach ? pick : pick + hidden
  }
}
