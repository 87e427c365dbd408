/// What the workers of one test have recorded, and which of their legs decides the verdict.
///
/// That is the earliest leg that fails or skips. So what such a leg has to say waits until each leg before it has passed.
package struct Findings {
  private(set) var records: [Record] = []
  /// The first run of the earliest such leg so far.
  private(set) var decisiveRun: Int?
  private var settle: (() -> Void)?

  package init() {}

  mutating func add(_ record: Record, isOfLeg: Bool) {
    // Each worker passes on the warnings and known issues of its first run.
    let isRepeat = records.contains {
      record.isSkip
        ? $0.isSkip
        : isOfLeg && record.weight != .failure && $0.weight == record.weight
          && $0.location == record.location
    }
    if !isRepeat { records.append(record) }
  }

  /// Keeps `settle` for when the leg that begins at `run` is known to be the earliest. Returns false if it is not.
  package mutating func decide(at run: Int, settle: @escaping () -> Void) -> Bool {
    guard run <= decisiveRun ?? .max else { return false }
    (decisiveRun, self.settle) = (run, settle)
    return true
  }

  /// `lowestOpenRun` is the first of any leg that is yet to end.
  package mutating func takeSettlement(lowestOpenRun: Int) -> (() -> Void)? {
    lowestOpenRun >= decisiveRun ?? .max ? settle.take() : nil
  }
}
