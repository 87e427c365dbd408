// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation

/// Writes interpolated messages to an `OSLog`.
public struct Logger: Sendable {
  public static var disabled: Logger { Logger(.disabled) }

  private let destination: OSLog

  public init(_ log: OSLog) { destination = log }

  public init() { self.init(.default) }

  public init(subsystem: String, category: String) {
    self.init(OSLog(subsystem: subsystem, category: category))
  }

  public func isEnabled(type: OSLogType) -> Bool { destination.isEnabled(type: type) }

  public func log(level: OSLogType, _ message: OSLogMessage) {
    destination.write(message, as: level)
  }
  public func log(_ message: OSLogMessage) { log(level: .default, message) }
  public func trace(_ message: OSLogMessage) { log(level: .debug, message) }
  public func debug(_ message: OSLogMessage) { log(level: .debug, message) }
  public func info(_ message: OSLogMessage) { log(level: .info, message) }
  public func notice(_ message: OSLogMessage) { log(level: .default, message) }
  public func warning(_ message: OSLogMessage) { log(level: .error, message) }
  public func error(_ message: OSLogMessage) { log(level: .error, message) }
  public func critical(_ message: OSLogMessage) { log(level: .fault, message) }
  public func fault(_ message: OSLogMessage) { log(level: .fault, message) }
}
