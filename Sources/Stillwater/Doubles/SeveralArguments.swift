// Let a spy of a pair or a triple be called, and passed, as a function of two or three arguments.
// They are disfavoured, so that `spy.callAsFunction` with no context takes the tuple.

@available(Stillwater 1, *)
extension Spy {
  /// Records a call of two arguments as a tuple, and answers it.
  @_disfavoredOverload
  public func callAsFunction<First, Second>(_ first: First, _ second: Second) -> Output
  where Arguments == (First, Second) {
    self((first, second))
  }

  /// Records a call of three arguments as a tuple, and answers it.
  @_disfavoredOverload
  public func callAsFunction<First, Second, Third>(
    _ first: First, _ second: Second, _ third: Third
  ) -> Output where Arguments == (First, Second, Third) {
    self((first, second, third))
  }
}

@available(Stillwater 1, *)
extension ThrowingSpy {
  /// Records a call of two arguments as a tuple, and answers it.
  @_disfavoredOverload
  public func callAsFunction<First, Second>(_ first: First, _ second: Second) throws -> Output
  where Arguments == (First, Second) {
    try self((first, second))
  }

  /// Records a call of three arguments as a tuple, and answers it.
  @_disfavoredOverload
  public func callAsFunction<First, Second, Third>(
    _ first: First, _ second: Second, _ third: Third
  ) throws -> Output where Arguments == (First, Second, Third) {
    try self((first, second, third))
  }
}

@available(Stillwater 1, *)
extension AsyncSpy {
  /// Records a call of two arguments as a tuple, and answers it.
  @_disfavoredOverload
  public nonisolated(nonsending) func callAsFunction<First, Second>(
    _ first: First, _ second: Second
  ) async throws -> Output
  where Arguments == (First, Second) {
    try await self((first, second))
  }

  /// Records a call of three arguments as a tuple, and answers it.
  @_disfavoredOverload
  public nonisolated(nonsending) func callAsFunction<First, Second, Third>(
    _ first: First, _ second: Second, _ third: Third
  ) async throws -> Output where Arguments == (First, Second, Third) {
    try await self((first, second, third))
  }
}
