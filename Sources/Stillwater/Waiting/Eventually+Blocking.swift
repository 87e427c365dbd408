// The forms for a synchronous XCTest method. On the main thread, the main queue keeps running.
// They are disfavoured, or Swift would pick them after `await` too, for a synchronous condition.

/// Blocks until `condition` is true, and fails the test if it is not within `timeout`.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func eventually(
  within timeout: Duration,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () throws -> Bool
) {
  Poll(.eventually, timeout, fileID, filePath, line).performBlocking { .condition(try condition()) }
}

/// Blocks until `value` equals `expected`, and fails the test with its last value if it never does.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func eventually<Value: Equatable>(
  within timeout: Duration, equals expected: Value,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () throws -> Value
) {
  Poll(.eventually, timeout, fileID, filePath, line).performBlocking {
    Poll.Look(comparing: try value(), with: expected)
  }
}

/// Blocks for `duration`, and fails the test as soon as `condition` is false or throws.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func always(
  for duration: Duration,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () throws -> Bool
) {
  Poll(.always, duration, fileID, filePath, line).performBlocking { .condition(try condition()) }
}

/// Blocks for `duration`, and fails the test with `value` as soon as that is not `expected`.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func always<Value: Equatable>(
  for duration: Duration, equals expected: Value,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () throws -> Value
) {
  Poll(.always, duration, fileID, filePath, line).performBlocking {
    Poll.Look(comparing: try value(), with: expected)
  }
}

/// Blocks for `duration`, and fails the test as soon as `condition` is true or throws.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func never(
  for duration: Duration,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ condition: () throws -> Bool
) {
  Poll(.never, duration, fileID, filePath, line).performBlocking { .condition(try condition()) }
}

/// Blocks for `duration`, and fails the test as soon as `value` equals `unwanted`.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func never<Value: Equatable>(
  for duration: Duration, equals unwanted: Value,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ value: () throws -> Value
) {
  Poll(.never, duration, fileID, filePath, line).performBlocking {
    Poll.Look(comparing: try value(), with: unwanted)
  }
}
