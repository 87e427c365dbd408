/// A function that must not escape, kept as its two words. It is valid until its caller returns.
///
/// A run that deadlocks is frozen in the middle of its call, and `withoutActuallyEscaping` would trap
/// on the reference that it keeps. This holds none, and a frozen run never goes on to use it.
struct BorrowedFunction: Sendable {
  typealias Function = @Sendable () async throws -> Void

  // Such a function is passed exactly as two words are. A cast of a bare function would wrap it,
  // so each is in a struct.
  private struct Splitter {
    let split: (Function) -> (Int, Int)
  }

  private struct WordSplitter {
    let split: (Int, Int) -> (Int, Int)
  }

  private struct Caller {
    let call: (Function) async throws -> Void
  }

  private struct WordCaller {
    let call: (Int, Int) async throws -> Void
  }

  private let words: (Int, Int)

  @inline(never)
  @_optimize(none)
  init(_ function: Function) {
    words = unsafeBitCast(WordSplitter { ($0, $1) }, to: Splitter.self).split(function)
  }

  @inline(never)
  @_optimize(none)
  func call() async throws {
    try await unsafeBitCast(Caller { try await $0() }, to: WordCaller.self).call(words.0, words.1)
  }
}
