/// HTML. Whatever is interpolated is escaped, unless it is markup already.
package struct Markup: ExpressibleByStringInterpolation {
  package struct StringInterpolation: StringInterpolationProtocol {
    fileprivate var source: String = ""

    package init(literalCapacity: Int, interpolationCount: Int) {}

    package mutating func appendLiteral(_ literal: String) {
      source += literal
    }

    package mutating func appendInterpolation(_ markup: Markup) {
      source += markup.source
    }

    package mutating func appendInterpolation(_ list: [Markup]) {
      for markup in list { source += markup.source }
    }

    package mutating func appendInterpolation(_ number: Int) {
      source += String(number)
    }

    package mutating func appendInterpolation(_ text: String) {
      for scalar in text.unicodeScalars {
        switch scalar {
        case "&", "<", ">", "\"", "'": source += "&#\(scalar.value);"
        default: source.unicodeScalars.append(scalar)
        }
      }
    }
  }

  package let source: String

  package init(stringLiteral: String) {
    source = stringLiteral
  }

  package init(stringInterpolation: StringInterpolation) {
    source = stringInterpolation.source
  }
}
