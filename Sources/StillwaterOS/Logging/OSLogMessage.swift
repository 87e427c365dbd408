// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

/// A message, with what each of its values is allowed to show.
public struct OSLogMessage: ExpressibleByStringInterpolation {
  let parts: OSLogInterpolation

  public init(stringInterpolation: OSLogInterpolation) { parts = stringInterpolation }

  public init(stringLiteral value: String) {
    var parts = OSLogInterpolation(literalCapacity: 0, interpolationCount: 0)
    parts.appendLiteral(value)
    self.parts = parts
  }
}

/// Who may see a value. With `auto`, a number is public, and anything else is shown only in a run's trace.
public struct OSLogPrivacy: Equatable, Sendable {
  public enum Mask: Sendable { case hash, none }

  public static let auto: OSLogPrivacy = OSLogPrivacy(isPublic: nil)
  public static let `public`: OSLogPrivacy = OSLogPrivacy(isPublic: true)
  public static let `private`: OSLogPrivacy = OSLogPrivacy(isPublic: false)
  public static let sensitive: OSLogPrivacy = .private

  let isPublic: Bool?

  public static func auto(mask: Mask) -> OSLogPrivacy { .auto }
  public static func `private`(mask: Mask) -> OSLogPrivacy { .private }
  public static func sensitive(mask: Mask) -> OSLogPrivacy { .private }
}

/// Builds both readings of a message.
public struct OSLogInterpolation: StringInterpolationProtocol {
  private static let placeholder: String = "<private>"

  /// It hides only what is marked as private.
  private(set) var forTests: String = ""
  /// It hides all that Apple's log does.
  private(set) var redacted: String = ""

  public init(literalCapacity: Int, interpolationCount: Int) {}

  public mutating func appendLiteral(_ literal: String) {
    append(literal, privacy: .public, isNumber: false)
  }

  @_disfavoredOverload
  public mutating func appendInterpolation(
    _ value: Any?, align: OSLogStringAlignment = .none, privacy: OSLogPrivacy = .auto
  ) {
    append(align.padding(value.map { "\($0)" } ?? "(null)"), privacy: privacy, isNumber: false)
  }

  public mutating func appendInterpolation(
    _ value: some FixedWidthInteger, format: OSLogIntegerFormatting = .decimal,
    align: OSLogStringAlignment = .none, privacy: OSLogPrivacy = .auto
  ) {
    append(align.padding(format.text(of: value)), privacy: privacy, isNumber: true)
  }

  public mutating func appendInterpolation(
    _ value: some BinaryFloatingPoint, format: OSLogFloatFormatting = .fixed,
    align: OSLogStringAlignment = .none, privacy: OSLogPrivacy = .auto
  ) {
    append(align.padding(format.text(of: Double(value))), privacy: privacy, isNumber: true)
  }

  public mutating func appendInterpolation(
    _ value: Bool, format: OSLogBoolFormat = .truth, privacy: OSLogPrivacy = .auto
  ) {
    append(format == .truth ? "\(value)" : value ? "YES" : "NO", privacy: privacy, isNumber: true)
  }

  mutating func append(_ text: String, privacy: OSLogPrivacy, isNumber: Bool) {
    forTests += privacy.isPublic ?? true ? text : Self.placeholder
    redacted += privacy.isPublic ?? isNumber ? text : Self.placeholder
  }
}
