import StillwaterRuntime

/// The page that lists every test, and links to the page of each failure.
struct IndexPage {
  let results: Results
  let options: Options

  /// `number` is the test's place among the failed ones.
  static func pageName(for number: Int) -> String { "failure-\(number + 1).html" }

  var html: String {
    let names = results.failed.map(\.identity)
    let failures = results.causes.map { cause -> Markup in
      let tests = cause.tests.map { test -> Markup in
        let page = Self.pageName(for: names.firstIndex(of: test.identity) ?? 0)
        let name: Markup =
          test.failure?.html == nil
          ? "\(test.entry.name)" : "<a href=\(page)>\(test.entry.name)</a>"
        return "<li>\(name)\(test.mark)<br><code>\(test.replayCommand(with: options))</code>"
      }
      let place = cause.failure.location == .unknown ? "" : cause.failure.location.description
      return """
        <h2>\(cause.failure.verdict)</h2><small>\(place)</small><ul>\(tests)</ul>
        <details><summary>Report</summary><pre>\(cause.failure.text)</pre></details>
        """
    }
    let rows = results.tests.map { test -> Markup in
      "<tr><td>\(test.entry.name)<td>\(status(of: test))<td>\(test.runs)<td>\(test.reasonToBeReal ?? test.leftoverText ?? "")"
    }
    let page: Markup = """
      <!doctype html>
      <html lang=en><head><meta charset=utf-8>
      <meta name=viewport content="width=device-width, initial-scale=1">
      <meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
      <title>Stillwater</title>
      <style>\(pageStyle) a { color: var(--arrow) } pre { overflow-x: auto }
      h2 { margin: 1.6rem 0 0; font-size: 1.05rem; color: var(--bad); overflow-wrap: anywhere }
      table { margin-top: 1.6rem; border-collapse: collapse }
      td, th { padding: .2rem .8rem .2rem 0; border-top: 1px solid var(--line); text-align: left; vertical-align: top }
      td:first-child { overflow-wrap: anywhere }</style></head>
      <body><header><h1>\(results.totals)</h1>\(results.notes.map { "<p>\($0)</p>" as Markup })\(failures)
      <table><tr><th>Test<th>Result<th>Runs<th>Reason or leftovers\(rows)</table></header></body></html>

      """
    return page.source
  }

  private func status(of test: TestResult) -> String {
    if test.failure != nil { return "failed" }
    if test.isUnfinished { return "not run" }
    return test.way == .skipped
      ? "skipped" : test.reasonToBeReal == nil ? "passed" : "passed for real"
  }
}

extension TestResult {
  /// Overloads of one function have one name.
  fileprivate var identity: [String] { [entry.name] + entry.selection }
}
