/// Calls `start` with a completion handler, and returns the value that the handler is called with.
///
/// If no call comes within `timeout`, this fails the test and throws. A second call, whenever it
/// comes, fails the test too. Time is virtual inside a simulation, and real outside one.
@available(Stillwater 1, *)
@_disfavoredOverload
public func waitForCallback<Value: Sendable>(
  timeout: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable (Value) -> Void) throws -> Void
) async throws -> Value {
  let callback: Callback<Value> = try Callback(timeout, fileID, filePath, line)
  try start(callback.call)
  return try await callback.value()
}

/// Waits for a completion handler that takes a `Result`, and returns its value or throws its error.
@available(Stillwater 1, *)
public func waitForCallback<Value: Sendable, Failure: Error>(
  timeout: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable (Result<Value, Failure>) -> Void) throws -> Void
) async throws -> Value {
  let callback: Callback<Result<Value, Failure>> = try Callback(timeout, fileID, filePath, line)
  try start(callback.call)
  return try await callback.value().get()
}

/// Waits for a completion handler that takes no value.
@available(Stillwater 1, *)
public func waitForCallback(
  timeout: Duration, isolation: isolated (any Actor)? = #isolation,
  fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable () -> Void) throws -> Void
) async throws {
  let callback: Callback<Void> = try Callback(timeout, fileID, filePath, line)
  try start { callback.call(()) }
  try await callback.value()
}

/// Blocks for the value of a completion handler, in a synchronous XCTest method.
///
/// On the main thread, the main queue keeps running meanwhile.
@available(Stillwater 1, *)
@available(*, noasync)
@_disfavoredOverload
public func waitForCallback<Value: Sendable>(
  timeout: Duration, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable (Value) -> Void) throws -> Void
) throws -> Value {
  let callback: Callback<Value> = try Callback(timeout, fileID, filePath, line)
  try start(callback.call)
  return try callback.blockForValue()
}

/// Blocks for a completion handler that takes a `Result`, in a synchronous XCTest method.
@available(Stillwater 1, *)
@available(*, noasync)
public func waitForCallback<Value: Sendable, Failure: Error>(
  timeout: Duration, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable (Result<Value, Failure>) -> Void) throws -> Void
) throws -> Value {
  let callback: Callback<Result<Value, Failure>> = try Callback(timeout, fileID, filePath, line)
  try start(callback.call)
  return try callback.blockForValue().get()
}

/// Blocks for a completion handler that takes no value, in a synchronous XCTest method.
@available(Stillwater 1, *)
@available(*, noasync)
public func waitForCallback(
  timeout: Duration, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
  _ start: (_ done: @escaping @Sendable () -> Void) throws -> Void
) throws {
  let callback: Callback<Void> = try Callback(timeout, fileID, filePath, line)
  try start { callback.call(()) }
  try callback.blockForValue()
}
