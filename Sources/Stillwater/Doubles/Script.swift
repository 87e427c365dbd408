import Synchronization

/// Hands out values in order, and then the last one for ever.
///
/// It is as `Sendable` as its values, which the spy that holds it vouches for.
@available(Stillwater 1, *)
final class Script<Value>: @unchecked Sendable {
  private let values: [Value]
  private let takenCount: Atomic<Int> = Atomic(0)
  private let lastIndex: Int
  private let last: Value

  init(_ first: Value, then rest: [Value]) {
    values = [first] + rest
    lastIndex = rest.count
    last = rest.last ?? first
  }

  func next() -> Value {
    if lastIndex == 0 { return last }
    let index: Int = takenCount.wrappingAdd(1, ordering: .relaxed).oldValue
    return index < lastIndex ? values[index] : last
  }
}
