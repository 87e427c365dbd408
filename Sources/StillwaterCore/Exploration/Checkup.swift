import Foundation
import StillwaterRuntime

/// What `stillwater doctor` prints on any platform: plain lines that can be pasted into a bug report.
@available(Stillwater 1, *)
package struct Checkup {
  package var facts: [String] = [
    "System: \(ProcessInfo.processInfo.operatingSystemVersionString), \(processor)",
    "Mode: \(Timeline.controlsDispatch ? "interposed" : "portable"), compiled by Swift \(compiler)",
  ]
  package var checks: [(subject: String, problem: String?)]

  #if arch(arm64)
    private static let processor: String = "arm64"
  #else
    private static let processor: String = "x86_64"
  #endif

  #if compiler(>=6.4)
    private static let compiler: String = "6.4 or later"
  #elseif compiler(>=6.3)
    private static let compiler: String = "6.3"
  #else
    private static let compiler: String = "6.2"
  #endif

  package init() async {
    checks = await CaptureCheck.verdicts.map { ($0.probe.subject, $0.problem) }
    if CaptureSetup.seesInsideSteps && isHealthy {
      checks.append(("Locks and variables", Visibility.loss))
    }
  }

  package var isHealthy: Bool { checks.allSatisfy { $0.problem == nil } }

  package var text: String {
    let results = checks.map {
      "\($0.problem == nil ? "✔" : "✘") \($0.subject): \($0.problem ?? "works")"
    }
    return (facts + [""] + results + CaptureSetup.warnings.map { "! \($0)" }).joined(
      separator: "\n")
  }
}
