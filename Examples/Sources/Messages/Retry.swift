/// Calls `operation` until it succeeds or has been tried `attempts` times. The wait between attempts
/// starts at one second, and doubles.
public func retry<Value>(attempts: Int, _ operation: () async throws -> Value) async throws -> Value
{
  var wait: Duration = .seconds(1)
  for _ in 1..<max(1, attempts) {
    if let value: Value = try? await operation() { return value }
    try await Task.sleep(for: wait)
    wait *= 2
  }
  return try await operation()
}
