// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase
// Signposts are for Instruments, so here they do nothing.

/// Tells overlapping intervals apart.
public struct OSSignpostID: Hashable, Comparable, Sendable {
  public static let exclusive: OSSignpostID = OSSignpostID(0xEEEE_B0B5_B2B2_EEEE)
  public static let invalid: OSSignpostID = OSSignpostID(.max)
  public static let null: OSSignpostID = OSSignpostID(0)

  public let rawValue: UInt64

  public init(_ value: UInt64) { rawValue = value }

  public init(log: OSLog, object: AnyObject? = nil) { self = .exclusive }

  public static func < (left: OSSignpostID, right: OSSignpostID) -> Bool {
    left.rawValue < right.rawValue
  }
}

/// Whether a signpost begins an interval, ends one, or stands alone.
public enum OSSignpostType: Sendable { case event, begin, end }

/// Does nothing.
public func os_signpost(
  _ type: OSSignpostType, dso: UnsafeRawPointer? = nil, log: OSLog, name: StaticString,
  signpostID: OSSignpostID = .exclusive, _ format: StaticString = "", _ arguments: Any...
) {}

/// Stands for an interval that has begun.
public final class OSSignpostIntervalState: Sendable {
  public static func beginState(id: OSSignpostID) -> OSSignpostIntervalState {
    OSSignpostIntervalState()
  }
}

/// The message of a signpost.
public typealias SignpostMetadata = OSLogMessage

/// Marks nothing, and runs the work that it is given.
public struct OSSignposter: Sendable {
  public static let disabled: OSSignposter = OSSignposter()

  public init() {}
  public init(subsystem: String, category: String) {}
  public init(subsystem: String, category: OSLog.Category) {}
  public init(logger: Logger) {}
  public init(logHandle: OSLog) {}

  public var isEnabled: Bool { false }

  public func makeSignpostID() -> OSSignpostID { .exclusive }
  public func makeSignpostID(from object: AnyObject) -> OSSignpostID { .exclusive }

  public func emitEvent(
    _ name: StaticString, id: OSSignpostID = .exclusive, _ message: SignpostMetadata = ""
  ) {}

  public func beginInterval(
    _ name: StaticString, id: OSSignpostID = .exclusive, _ message: SignpostMetadata = ""
  )
    -> OSSignpostIntervalState
  {
    OSSignpostIntervalState()
  }

  public func endInterval(
    _ name: StaticString, _ state: OSSignpostIntervalState, _ message: SignpostMetadata = ""
  ) {}

  public func withIntervalSignpost<Result>(
    _ name: StaticString, id: OSSignpostID = .exclusive, _ message: SignpostMetadata = "",
    around task: () throws -> Result
  ) rethrows -> Result {
    try task()
  }
}
