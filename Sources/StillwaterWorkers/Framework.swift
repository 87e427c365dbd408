/// The framework whose tests a worker runs. The test program tells it through a variable.
package enum Framework: String, Sendable {
  case swiftTesting = "swift-testing"
  case xctest

  static let variable: String = "STILLWATER_WORKER"
  /// Where a worker finds its channel.
  static let descriptor: Int32 = 3
}
