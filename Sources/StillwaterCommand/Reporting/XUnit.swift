import Foundation
import StillwaterRuntime

/// The results in the form that CI systems read.
struct XUnit {
  let results: Results
  let options: Options

  var xml: String {
    let skipCount = results.tests.count { $0.isUnfinished || $0.way == .skipped }
    let document: Markup = """
      <?xml version="1.0" encoding="UTF-8"?>
      <testsuites>
      <testsuite name="stillwater" tests="\(results.tests.count)" failures="\(results.failed.count)" errors="0" \
      skipped="\(skipCount)" time="\(Self.seconds(results.time))">
      \(results.tests.map(element))</testsuite>
      </testsuites>

      """
    return document.source.printable
  }

  private static func seconds(_ time: Duration) -> String {
    String(format: "%.3f", time / .seconds(1))
  }

  private func element(for test: TestResult) -> Markup {
    let name = test.entry.name
    let split = name.lastIndex(of: "/") ?? name.firstIndex(of: ".") ?? name.startIndex
    var content: Markup =
      test.reasonToBeReal.map { "<system-out>Run for real. \($0)</system-out>" } ?? ""
    if let failure = test.failure {
      content = """
        <failure type="\(failure.kind)" message="\(failure.verdict)\(test.mark)">\(failure.text)

        \(test.replayCommand(with: options))</failure>\(content)
        """
    } else if test.isUnfinished || test.way == .skipped {
      content = "<skipped message=\"\(test.isUnfinished ? "The command was interrupted." : "")\"/>"
    }
    return """
      <testcase classname="\(String(name[..<split]))" name="\(String(name[split...].dropFirst()))" \
      time="\(Self.seconds(test.time))">\(content)</testcase>

      """
  }
}
