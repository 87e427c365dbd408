import Foundation

/// A program that workers are made of, and the framework whose tests they run.
package struct TestProgram: Hashable, Sendable {
  package let framework: Framework
  package let command: [String]
  /// What its workers have besides the variables of this process.
  package let environment: [String: String]
  /// Where its workers keep their files.
  package let folder: URL
  let purpose: Briefing.Purpose

  /// One that the command has built.
  package init(
    _ command: [String], for framework: Framework, environment: [String: String], folder: URL
  ) {
    (self.command, self.framework, self.environment, self.folder) = (
      command, framework, environment, folder
    )
    purpose = .adoption
  }

  /// This very program, as it was started.
  package init(currentFor framework: Framework) {
    command =
      [Bundle.main.executablePath ?? CommandLine.arguments[0]] + CommandLine.arguments.dropFirst()
    (self.framework, environment, folder, purpose) = (framework, [:], .temporaryDirectory, .tests)
  }
}
