/// A failure as one HTML file: the report's words, and then its diagram. It has no script.
@available(Stillwater 1, *)
struct Page {
  private static let rowsOnScreen: Int = 6

  let story: Story
  let verdict: String
  let location: SourceLine
  let isDataRace: Bool
  let remarks: [String]
  let replay: String?

  var html: String {
    let title = String(verdict.prefix { !$0.isNewline })
    var paragraphs = Self.blocks(of: String(verdict.dropFirst(title.count + 1)))
    paragraphs += story.headline.sentences.map { "<p class=lead>\($0)</p>" }
    if let first = story.headline.mentioned.min(), first >= Self.rowsOnScreen {
      paragraphs.append("<p><a href=#s\(first + 1)>Go to step \(first + 1)</a></p>")
    }
    paragraphs += remarks.flatMap(Self.blocks)
    if let replay { paragraphs.append("<p><code>\(replay)</code></p>") }
    let page: Markup = """
      <!doctype html>
      <html lang=en><head><meta charset=utf-8>
      <meta name=viewport content="width=device-width, initial-scale=1">
      <meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
      <title>\(title)</title>
      <style>\(pageStyle)</style></head>
      <body><header><small>\(location.description)</small><h1>\(title)</h1>\(paragraphs)</header>
      \(Diagram(of: story, isDataRace: isDataRace).markup)
      </body></html>

      """
    return page.source
  }

  /// Lines that are indented are a table or a list, and keep their columns.
  private static func blocks(of text: String) -> [Markup] {
    var groups: [[Substring]] = []
    for line in text.split(separator: "\n") {
      if line.first == " " && groups.last?.first?.first == " " {
        groups[groups.count - 1].append(line)
      } else {
        groups.append([line])
      }
    }
    return groups.map {
      $0[0].first == " " ? "<pre>\($0.joined(separator: "\n"))</pre>" : "<p>\(String($0[0]))</p>"
    }
  }
}
