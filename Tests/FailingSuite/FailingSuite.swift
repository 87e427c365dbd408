import Testing
import XCTest

/// Tests that are meant to fail. Other tests run them in a child process and read the output.
@main struct FailingSuite {
  static func main() {
    guard CommandLine.arguments.dropFirst().first == "--xctest" else {
      Task { await Testing.__swiftPMEntryPoint() as Never }
      dispatchMain()
    }
    let arguments = [CommandLine.arguments[0]] + CommandLine.arguments.dropFirst(2)
    exit(
      XCTMain(
        simulationCases + echoCases + doublesCases + httpCases + wholeTestCases + trapCases
          + workerCases,
        arguments: arguments))
  }
}
