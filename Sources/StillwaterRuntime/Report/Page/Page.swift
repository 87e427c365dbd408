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
    var paragraphs: [Markup] = story.headline.sentences.map { "<p class=lead>\($0)</p>" }
    if let first = story.headline.mentioned.min(), first >= Self.rowsOnScreen {
      paragraphs.append("<p><a href=#s\(first + 1)>Go to step \(first + 1)</a></p>")
    }
    paragraphs += remarks.map { "<p>\($0)</p>" }
    if let replay { paragraphs.append("<p><code>\(replay)</code></p>") }
    let page: Markup = """
      <!doctype html>
      <html lang=en><head><meta charset=utf-8>
      <meta name=viewport content="width=device-width, initial-scale=1">
      <meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
      <title>\(title)</title>
      <style>\(pageStyle)</style></head>
      <body><header><small>\(location.description)</small><h1>\(verdict)</h1>\(paragraphs)</header>
      \(Diagram(of: story, isDataRace: isDataRace).markup)
      </body></html>

      """
    return page.source
  }
}
