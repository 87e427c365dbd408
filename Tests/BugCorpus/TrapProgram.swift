import Foundation

/// Code that traps, and its correct twin.
package struct TrapProgram: Sendable, CustomStringConvertible {
  package let description: String
  /// Part of what the report says in a debug build.
  package let message: String
  package let line: Int
  package let run: @Sendable (_ isBroken: Bool) async -> Void

  private init(
    _ name: String, _ message: String, line: Int = #line,
    run: @escaping @Sendable (Bool) async -> Void
  ) {
    (description, self.message, self.line, self.run) = (name, message, line, run)
  }

  package static let all = [
    Self("a precondition", "not ready") { precondition(!$0, "not ready") },
    Self("a fatal error", "no way") { if $0 { fatalError("no way") } },
    Self("an unwrap", "found nil") { use(Int($0 ? "x" : "1")!) },
    Self("an index", "out of range") { use([7][opaque($0 ? 1 : 0)]) },
    Self("an overflow", "overflow") { use(Int.max + opaque($0 ? 1 : 0)) },
    Self("a division", "by zero") { use(1 / opaque($0 ? 0 : 1)) },
    Self("a cast", "Could not cast") { use(opaque($0 ? "x" as Any : 1) as! Int) },
    Self("a try!", "CancellationError") { try! fail(if: $0) },
    Self("an abort", "abort()") { if $0 { abort() } },
    Self("a recursion", "the stack overflowed") { use(depth(from: 0, to: $0 ? -1 : 99)) },
    Self("a continuation", "more than once") { await resume(times: $0 ? 2 : 1) },
    Self("a group", "left more often") { if $0 { DispatchGroup().leave() } },
    Self("a queue", "resumed more often") { if $0 { DispatchQueue(label: "q").resume() } },
  ]
}

@inline(never) @_optimize(none) private func opaque<Value>(_ value: Value) -> Value { value }
@inline(never) @_optimize(none) private func use(_ value: Int) {}

private func fail(if isBroken: Bool) throws {
  if isBroken { throw CancellationError() }
}

@_optimize(none) private func depth(from level: Int, to last: Int) -> Int {
  level == last ? 0 : depth(from: level + 1, to: last) + "\(level) levels down the stack".count
}

private func resume(times: Int) async {
  await withCheckedContinuation { continuation in
    for _ in 0..<times { continuation.resume() }
  }
}
