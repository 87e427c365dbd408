/// Concentrates a method on a few topics, as selective sampling does (Zhao, Wolff, Mathur and Roychoudhury, 2025).
///
/// Agents run until each is at a gate of those topics, and only then does the method pick. So a run of ten
/// thousand steps, of which five are about one variable, has the few orders of those five.
final class Focus: SamplingMethod {
  let name: String = "focused on what is shared"

  private let method: any SamplingMethod
  private let sharing: Sharing
  private var gates: Set<StableID> = []

  init(_ method: any SamplingMethod, on sharing: Sharing) {
    (self.method, self.sharing) = (method, sharing)
  }

  func beginRun(seed: UInt64, length: Int) {
    var generator = Generator(seed: seed)
    gates = sharing.topics.drawGates(using: &generator)
    method.beginRun(seed: generator.next(), length: length)
  }

  func pick(_ decision: Decision) -> Int {
    guard !gates.isEmpty else { return method.pick(decision) }
    return decision.options.firstIndex { !gates.contains($0.code) } ?? method.pick(decision)
  }
}
