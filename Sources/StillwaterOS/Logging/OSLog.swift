// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

/// The level of a message.
public struct OSLogType: RawRepresentable, Hashable, Sendable {
  public static let `default`: OSLogType = OSLogType(0)
  public static let info: OSLogType = OSLogType(1)
  public static let debug: OSLogType = OSLogType(2)
  public static let error: OSLogType = OSLogType(16)
  public static let fault: OSLogType = OSLogType(17)

  public var rawValue: UInt8

  public init(rawValue: UInt8) { self.rawValue = rawValue }

  public init(_ rawValue: UInt8) { self.rawValue = rawValue }

  fileprivate var name: String {
    switch self {
    case .info: "info"
    case .debug: "debug"
    case .error: "error"
    case .fault: "fault"
    default: "notice"
    }
  }
}

/// Where messages go: to the trace in a run, and to standard error anywhere else.
public final class OSLog: NSObject, Sendable {
  public struct Category: Sendable {
    public static let pointsOfInterest: Category = Category(rawValue: "PointsOfInterest")
    public static let dynamicTracing: Category = Category(rawValue: "DynamicTracing")
    public static let dynamicStackTracing: Category = Category(rawValue: "DynamicStackTracing")

    public let rawValue: String
  }

  public static let `default`: OSLog = OSLog(category: "", isEnabled: true)
  public static let disabled: OSLog = OSLog(category: "", isEnabled: false)

  private let category: String
  private let isEnabled: Bool

  private init(category: String, isEnabled: Bool) {
    (self.category, self.isEnabled) = (category, isEnabled)
  }

  public convenience init(subsystem: String, category: String) {
    self.init(category: category, isEnabled: true)
  }

  public convenience init(subsystem: String, category: Category) {
    self.init(category: category.rawValue, isEnabled: true)
  }

  public var signpostsEnabled: Bool { false }

  public func isEnabled(type: OSLogType) -> Bool { isEnabled }

  func write(_ message: OSLogMessage, as type: OSLogType) {
    guard isEnabled else { return }
    let heading = "[\(type.name)] \(category.isEmpty ? "" : "\(category): ")"
    guard !stillwater_offer_log_line(heading + message.parts.forTests) else { return }
    try? FileHandle.standardError.write(
      contentsOf: Data("\(heading)\(message.parts.redacted)\n".utf8))
  }
}
