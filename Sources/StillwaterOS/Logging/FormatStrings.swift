// swift-format-ignore-file: AlwaysUseLowerCamelCase

/// Logs a format string, whose placeholders may say `{public}` or `{private}`.
public func os_log(
  _ message: StaticString, dso: UnsafeRawPointer? = nil, log: OSLog = .default,
  type: OSLogType = .default,
  _ arguments: Any...
) {
  log.write(OSLogMessage(format: "\(message)", arguments), as: type)
}

/// The same, with the level first.
public func os_log(
  _ type: OSLogType, dso: UnsafeRawPointer? = nil, log: OSLog = .default, _ message: StaticString,
  _ arguments: Any...
) {
  log.write(OSLogMessage(format: "\(message)", arguments), as: type)
}

/// Logs an interpolated message.
@_disfavoredOverload
public func os_log(_ message: OSLogMessage) {
  OSLog.default.write(message, as: .default)
}

/// The same, with a level and a log.
@_disfavoredOverload
public func os_log(_ type: OSLogType = .default, log: OSLog = .default, _ message: OSLogMessage) {
  log.write(message, as: type)
}

extension OSLogMessage {
  /// A value is written as its own type is, so a placeholder of another type cannot misread it.
  fileprivate init(format: String, _ arguments: [Any]) {
    var (rest, arguments) = (format[...], arguments[...])
    var parts = OSLogInterpolation(literalCapacity: 0, interpolationCount: 0)
    while let match = rest.firstMatch(
      of: /%(?:\{([^}]*)\})?([-+ #0]*[0-9.*]*)[hlqzjtL]*([a-zA-Z@%])/)
    {
      let (_, options, flags, conversion) = match.output
      parts.appendLiteral(String(rest[..<match.range.lowerBound]))
      rest = rest[match.range.upperBound...]
      if conversion == "%" {
        parts.appendLiteral("%")
        continue
      }
      let width = flags.replacing(
        "*", with: flags.contains("*") ? "\(arguments.popFirst() as? Int ?? 0)" : "")
      let value = arguments.popFirst() ?? "<decode: missing data>"
      let number = Self.text(ofNumber: value, flags: String(width), conversion: conversion)
      parts.append(
        number ?? "\(value)", privacy: Self.privacy(in: options ?? ""), isNumber: number != nil)
    }
    parts.appendLiteral(String(rest))
    self.init(stringInterpolation: parts)
  }

  private static func privacy(in options: Substring) -> OSLogPrivacy {
    if ["private", "sensitive"].contains(where: options.contains) { return .private }
    return options.contains("public") ? .public : .auto
  }

  private static func text(ofNumber value: Any, flags: String, conversion: Substring) -> String? {
    switch value {
    case let integer as any BinaryInteger where "diuxXo".contains(conversion):
      String(format: "%\(flags)l\(conversion)", Int(truncatingIfNeeded: integer))
    case let real as any BinaryFloatingPoint where "fFeEgGaA".contains(conversion):
      String(format: "%\(flags)\(conversion)", Double(real))
    case let truth as Bool where conversion == "d": truth ? "1" : "0"
    default: nil
    }
  }
}
