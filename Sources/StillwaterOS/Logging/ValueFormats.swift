// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

/// The least width of a value, and the side that it keeps to.
public struct OSLogStringAlignment: Sendable {
  public static let none: OSLogStringAlignment = .left(columns: 0)

  private let columns: Int
  private let isLeft: Bool

  public static func left(columns: Int) -> OSLogStringAlignment {
    Self(columns: columns, isLeft: true)
  }
  public static func right(columns: Int) -> OSLogStringAlignment {
    Self(columns: columns, isLeft: false)
  }

  func padding(_ text: String) -> String {
    let spaces = String(repeating: " ", count: max(0, columns - text.count))
    return isLeft ? text + spaces : spaces + text
  }
}

/// Whether a Boolean reads `true` and `false`, or `YES` and `NO`.
public enum OSLogBoolFormat: Sendable { case truth, answer }

/// How an integer is written.
public struct OSLogIntegerFormatting: Sendable {
  public static let decimal: OSLogIntegerFormatting = .decimal()
  public static let hex: OSLogIntegerFormatting = .hex()
  public static let octal: OSLogIntegerFormatting = .octal()

  private let radix: Int
  private let positiveSign: String
  private let prefix: String
  private let isUppercase: Bool
  private let minDigits: Int

  public static func decimal(explicitPositiveSign: Bool = false, minDigits: Int = 0)
    -> OSLogIntegerFormatting
  {
    OSLogIntegerFormatting(
      radix: 10, positiveSign: explicitPositiveSign ? "+" : "", prefix: "", isUppercase: false,
      minDigits: minDigits)
  }

  public static func hex(
    explicitPositiveSign: Bool = false, includePrefix: Bool = false, uppercase: Bool = false,
    minDigits: Int = 0
  ) -> OSLogIntegerFormatting {
    OSLogIntegerFormatting(
      radix: 16, positiveSign: explicitPositiveSign ? "+" : "", prefix: includePrefix ? "0x" : "",
      isUppercase: uppercase, minDigits: minDigits)
  }

  public static func octal(
    explicitPositiveSign: Bool = false, includePrefix: Bool = false, uppercase: Bool = false,
    minDigits: Int = 0
  ) -> OSLogIntegerFormatting {
    OSLogIntegerFormatting(
      radix: 8, positiveSign: explicitPositiveSign ? "+" : "", prefix: includePrefix ? "0o" : "",
      isUppercase: uppercase, minDigits: minDigits)
  }

  func text(of value: some FixedWidthInteger) -> String {
    let digits = String(value.magnitude, radix: radix, uppercase: isUppercase)
    let zeros = String(repeating: "0", count: max(0, minDigits - digits.count))
    return (value < 0 ? "-" : positiveSign) + prefix + zeros + digits
  }
}

/// How a floating-point number is written.
public struct OSLogFloatFormatting: Sendable {
  public static let fixed: OSLogFloatFormatting = .fixed()
  public static let exponential: OSLogFloatFormatting = .exponential()
  public static let hybrid: OSLogFloatFormatting = .hybrid()
  public static let hex: OSLogFloatFormatting = .hex()

  private let format: String

  private init(_ conversion: String, precision: Int?, hasSign: Bool, isUppercase: Bool) {
    format =
      "%\(hasSign ? "+" : "")\(precision.map { ".\($0)" } ?? "")\(isUppercase ? conversion.uppercased() : conversion)"
  }

  public static func fixed(
    precision: Int? = nil, explicitPositiveSign: Bool = false, uppercase: Bool = false
  )
    -> OSLogFloatFormatting
  {
    OSLogFloatFormatting(
      "f", precision: precision, hasSign: explicitPositiveSign, isUppercase: uppercase)
  }

  public static func exponential(
    precision: Int? = nil, explicitPositiveSign: Bool = false, uppercase: Bool = false
  )
    -> OSLogFloatFormatting
  {
    OSLogFloatFormatting(
      "e", precision: precision, hasSign: explicitPositiveSign, isUppercase: uppercase)
  }

  public static func hybrid(
    precision: Int? = nil, explicitPositiveSign: Bool = false, uppercase: Bool = false
  )
    -> OSLogFloatFormatting
  {
    OSLogFloatFormatting(
      "g", precision: precision, hasSign: explicitPositiveSign, isUppercase: uppercase)
  }

  public static func hex(
    precision: Int? = nil, explicitPositiveSign: Bool = false, uppercase: Bool = false
  )
    -> OSLogFloatFormatting
  {
    OSLogFloatFormatting(
      "a", precision: precision, hasSign: explicitPositiveSign, isUppercase: uppercase)
  }

  func text(of value: Double) -> String { String(format: format, value) }
}
