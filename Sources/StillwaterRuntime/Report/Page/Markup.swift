/// HTML. Whatever is interpolated is escaped, unless it is markup already.
struct Markup: ExpressibleByStringInterpolation {
  struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var source: String = ""

    init(literalCapacity: Int, interpolationCount: Int) {}

    mutating func appendLiteral(_ literal: String) {
      source += literal
    }

    mutating func appendInterpolation(_ markup: Markup) {
      source += markup.source
    }

    mutating func appendInterpolation(_ list: [Markup]) {
      for markup in list { source += markup.source }
    }

    mutating func appendInterpolation(_ number: Int) {
      source += String(number)
    }

    mutating func appendInterpolation(_ text: String) {
      for scalar in text.unicodeScalars {
        switch scalar {
        case "&", "<", ">", "\"", "'": source += "&#\(scalar.value);"
        default: source.unicodeScalars.append(scalar)
        }
      }
    }
  }

  let source: String

  init(stringLiteral: String) {
    source = stringLiteral
  }

  init(stringInterpolation: StringInterpolation) {
    source = stringInterpolation.source
  }
}
