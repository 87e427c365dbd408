/// Holds an agent before some code that seldom runs, until a second agent has come to the same code.
///
/// Where no variable can be seen, nothing else shows which few of a long run's steps are worth bringing together.
final class Meeting: SamplingMethod {
  private struct Visits {
    let code: StableID
    let firstAgent: Int
    var count: Int = 0
    var isShared: Bool = false
  }

  let name: String = "meeting"
  private var generator: Generator = Generator(seed: 0)
  /// Those of the current run, in the order of their first visits.
  private var visits: [Visits] = []
  private var indices: [StableID: Int] = [:]
  /// It is `nil` in the first run, and once the agents have met.
  private var place: StableID?

  func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
    let shared = visits.filter(\.isShared)
    place = generator.index(weightedBy: shared.map { 1 / Double($0.count) }).map { shared[$0].code }
    (visits, indices) = ([], [:])
  }

  func pick(_ decision: Decision) -> Int {
    let options = decision.options
    if options.count(where: { $0.code == place }) > 1 { place = nil }
    let pick = options.indexOfHighest { $0.code == place ? -1 : generator.next(below: 1 << 30) }
    note(options[pick])
    return pick
  }

  private func note(_ option: Option) {
    let index = indices[option.code] ?? visits.count
    if index == visits.count {
      indices[option.code] = index
      visits.append(Visits(code: option.code, firstAgent: option.agent))
    }
    visits[index].count += 1
    if option.agent != visits[index].firstAgent { visits[index].isShared = true }
  }
}
