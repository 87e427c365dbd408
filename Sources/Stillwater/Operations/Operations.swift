/// The operations of a subject, from which `exploreOperations` makes its scenarios.
@available(Stillwater 1, *)
public final class Operations<Subject> {
  /// Only the first of a longer collection are used.
  private static var argumentLimit: Int { 1_000 }

  private(set) var menu: CallMenu = CallMenu()
  private(set) var performers: [@Sendable (Subject) async -> CallResult] = []
  private(set) var mistake: String?

  /// Adds an operation that takes one of `arguments`, and gives a result. An error that it throws is a result too.
  ///
  /// List the simplest arguments first, since a failure is shrunk towards them.
  public func add<Argument: Sendable, Value: Equatable & SendableMetatype>(
    _ name: String, _ arguments: some Collection<Argument>,
    _ perform: @escaping @Sendable (Subject, Argument) async throws -> Value
  ) {
    add(name, arguments, givesValue: true) { .value(try await perform($0, $1)) }
  }

  /// Adds an operation that takes one of `arguments`, and gives nothing.
  public func add<Argument: Sendable>(
    _ name: String, _ arguments: some Collection<Argument>,
    _ perform: @escaping @Sendable (Subject, Argument) async throws -> Void
  ) {
    add(name, arguments, givesValue: false) {
      try await perform($0, $1)
      return .nothing
    }
  }

  /// Adds an operation that takes no argument, and gives a result.
  public func add<Value: Equatable & SendableMetatype>(
    _ name: String, _ perform: @escaping @Sendable (Subject) async throws -> Value
  ) {
    add(name, [()]) { subject, _ in try await perform(subject) }
  }

  /// Adds an operation that takes no argument, and gives nothing.
  public func add(_ name: String, _ perform: @escaping @Sendable (Subject) async throws -> Void) {
    add(name, [()]) { subject, _ in try await perform(subject) }
  }

  private func add<Argument: Sendable>(
    _ name: String, _ arguments: some Collection<Argument>, givesValue: Bool,
    _ perform: @escaping @Sendable (Subject, Argument) async throws -> CallResult
  ) {
    let arguments = arguments.lazy.prefix(Self.argumentLimit)
    guard !arguments.isEmpty else {
      mistake =
        "The operation \"\(name)\" has no arguments to choose from. Pass at least one, or leave the collection out."
      return
    }
    menu.add(givesValue: givesValue, labels: arguments.map { name + describe(arguments: $0) })
    for argument in arguments {
      performers.append { subject in
        do { return try await perform(subject, argument) } catch { return .error(error) }
      }
    }
  }
}

/// Every call that can be made: each operation with each of its arguments. A call is known by its index.
struct CallMenu: Sendable {
  struct Operation {
    let calls: Range<Int>
    let givesValue: Bool
  }

  private(set) var operations: [Operation] = []
  /// Such as `get(1)`.
  private(set) var labels: [String] = []

  mutating func add(givesValue: Bool, labels added: [String]) {
    operations.append(
      Operation(calls: labels.count..<labels.count + added.count, givesValue: givesValue))
    labels += added
  }

  /// Which of its operation's arguments a call has.
  func argument(of call: Int) -> Int {
    call - (operations.last { $0.calls.lowerBound <= call }?.calls.lowerBound ?? 0)
  }
}

/// What a call gave. It is compared only after its run has ended.
@available(Stillwater 1, *)
enum CallResult: Equatable, CustomStringConvertible, @unchecked Sendable {
  case nothing
  case value(any Equatable)
  case error(any Error)

  var description: String {
    switch self {
    case .nothing: "returned"
    case .value(let value): Self.unwrapping(value)
    case .error(let error): "threw \(describe(error as Any))"
    }
  }

  static func == (left: CallResult, right: CallResult) -> Bool {
    switch (left, right) {
    case (.nothing, .nothing): true
    case (.value(let left), .value(let right)): areEqual(left, right)
    case (.error(let first), .error(let second)):
      type(of: first) == type(of: second)
        && ((first as Any as? any Equatable).map { areEqual($0, second) }
          ?? (left.description == right.description))
    default: false
    }
  }

  private static func areEqual<Value: Equatable>(_ left: Value, _ right: Any) -> Bool {
    left == right as? Value
  }

  private static func unwrapping(_ value: Any) -> String {
    let mirror = Mirror(reflecting: value)
    guard mirror.displayStyle == .optional else { return describe(value) }
    return mirror.children.first.map { describe($0.value) } ?? "nil"
  }
}
