/// The framework whose tests a worker runs. The test program tells it through a variable.
package enum Framework: String, Sendable {
  case swiftTesting = "swift-testing"
  case xctest

  static let variable: String = "STILLWATER_WORKER"
  /// What the command has the system load into a program that was built without Stillwater.
  package static let engineLibrary: String = "libStillwaterEngine.so"
  /// Where a worker finds its channel.
  static let descriptor: Int32 = 3
}
