import Stillwater

extension Simulation {
  /// The blocking form of `outside`, which needs no thread of the shared pool. A run that has a port or a shared
  /// event loop keeps other runs waiting, and the suite's synchronous tests may then be blocking all those threads.
  package func onOwnThread<Value: Sendable>(_ work: @escaping @Sendable () -> Value) throws -> Value
  {
    try outside(work)
  }
}
