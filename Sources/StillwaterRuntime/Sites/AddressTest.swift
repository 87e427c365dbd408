import Synchronization

/// A question about code or metadata whose answers are kept, since each takes a look at the symbols.
@available(Stillwater 1, *)
final class AddressTest: Sendable {
  private let test: @Sendable (UInt) -> Bool
  private let answers: Mutex<[UInt: Bool]> = Mutex([:])

  init(_ test: @escaping @Sendable (UInt) -> Bool) {
    self.test = test
  }

  func holds(for address: UInt) -> Bool {
    if let answer = answers.withLock({ $0[address] }) { return answer }
    let answer = test(address)
    answers.withLock { $0[address] = answer }
    return answer
  }
}
