/// Returns when `condition` is true, and fails the test if it is not within `timeout`.
///
/// In a simulation it is checked at once, and then each time that the timeline goes idle. Outside
/// one it is polled in real time, and checked once more at the deadline. A condition that throws is
/// not true yet. If the task is cancelled, the wait ends and does not fail.
@available(Stillwater 1, *)
public func eventually(
  within timeout: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () async throws -> Bool
) async {
  await Poll(.eventually, timeout, fileID, filePath, line).perform {
    .condition(try await condition())
  }
}

/// Returns when `value` equals `expected`, and fails the test with its last value if it never does.
@available(Stillwater 1, *)
public func eventually<Value: Equatable>(
  within timeout: Duration, equals expected: Value,
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () async throws -> Value
) async {
  await Poll(.eventually, timeout, fileID, filePath, line).perform {
    Poll.Look(comparing: try await value(), with: expected)
  }
}

/// Waits for `duration`, and fails the test as soon as `condition` is false or throws.
///
/// It is checked as often as that of `eventually`, so a simulation misses no state that lasts any
/// virtual time.
@available(Stillwater 1, *)
public func always(
  for duration: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () async throws -> Bool
) async {
  await Poll(.always, duration, fileID, filePath, line).perform {
    .condition(try await condition())
  }
}

/// Waits for `duration`, and fails the test with `value` as soon as that is not `expected`.
@available(Stillwater 1, *)
public func always<Value: Equatable>(
  for duration: Duration, equals expected: Value,
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () async throws -> Value
) async {
  await Poll(.always, duration, fileID, filePath, line).perform {
    Poll.Look(comparing: try await value(), with: expected)
  }
}

/// Waits for `duration`, and fails the test as soon as `condition` is true or throws.
///
/// It is checked as often as that of `eventually`, so a simulation misses no state that lasts any
/// virtual time.
@available(Stillwater 1, *)
public func never(
  for duration: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () async throws -> Bool
) async {
  await Poll(.never, duration, fileID, filePath, line).perform { .condition(try await condition()) }
}

/// Waits for `duration`, and fails the test as soon as `value` equals `unwanted`.
@available(Stillwater 1, *)
public func never<Value: Equatable>(
  for duration: Duration, equals unwanted: Value,
  isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () async throws -> Value
) async {
  await Poll(.never, duration, fileID, filePath, line).perform {
    Poll.Look(comparing: try await value(), with: unwanted)
  }
}
