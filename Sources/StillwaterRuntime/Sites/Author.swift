/// Whose a function is.
@available(Stillwater 1, *)
enum Author: Equatable {
  /// The test, the code under test, or a package that either uses.
  case user(function: String)
  /// Generic library code that was compiled into the user's file, such as `withLock`, or the user's
  /// extension of a library's type. It acts for its caller.
  case inlinedLibrary
  /// `NSLock` and its kin, `StillwaterOS`, and a work item's cancellation, which act for their caller too.
  case wrapper
  case stillwater
  /// The bookkeeping of tasks and groups.
  case runtime
  /// The rest of the concurrency library, such as `AsyncStream`.
  case concurrency
  /// The language's other bookkeeping, and generic code that calls back, such as `withUnsafeMutablePointers`.
  case standardLibrary
  case toolchain
  /// The file has no symbols.
  case unknown

  private static let ownModules: [String] = [
    "Stillwater", "StillwaterCommand", "StillwaterCore", "StillwaterDispatch", "StillwaterHTTP",
    "StillwaterKernel",
    "StillwaterModels", "StillwaterRuntime", "StillwaterSearch", "StillwaterWorkers",
  ]
  /// The start-up check's stand-in for the user's code.
  private static let pointProbe: String = "$s14StillwaterCore10PointProbe"
  private static let libraryModules: [String] = [
    "Dispatch", "Foundation", "FoundationEssentials", "FoundationNetworking", "Observation",
    "Synchronization", "Testing", "XCTest",
  ]
  private static let lockClasses: [String] = [
    "NSCondition", "NSConditionLock", "NSLock", "NSLocking", "NSRecursiveLock",
  ]
  private static let workItemCalls: [String] = [
    "$s8Dispatch0A8WorkItemC6cancelyyF", "$s8Dispatch0A8WorkItemC11isCancelledSbvg",
  ]

  var usersFunction: String? { if case .user(let function) = self { function } else { nil } }

  /// The author of the call that returns to `address`.
  init(returningTo address: UInt) {
    guard let image = Toolchain.image(holding: address - 1) else {
      self = .runtime
      return
    }
    switch image.isUsers ? nil : image.name {
    case nil: self = SymbolTable.name(at: address - 1).map(Author.init) ?? .unknown
    case "libFoundation.so": self = Self.inFoundation(SymbolTable.name(at: address - 1))
    case "libswiftDispatch.so":
      let name: String = SymbolTable.name(at: address - 1) ?? ""
      self = Self.workItemCalls.contains(name) ? .wrapper : .toolchain
    case "libswift_Concurrency.so":
      let name = SymbolTable.name(at: address - 1) ?? ""
      self =
        ["StatusRecord", "taskGroup", "TaskGroup"].contains(where: name.contains)
        ? .runtime : .concurrency
    case "libswiftCore.so": self = .standardLibrary
    default: self = .toolchain
    }
  }

  /// A mangled name begins with its module's length and name, unless it is the standard library's.
  init(ofSymbol name: String) {
    let begins: (String) -> Bool = { name.hasPrefix("$s\($0.utf8.count)\($0)") }
    if name.hasPrefix(Self.pointProbe) {
      self = .user(function: name)
    } else if begins("StillwaterOS") {
      self = .wrapper
    } else if Self.ownModules.contains(where: begins) || name.hasPrefix("stillwater_")
      || name.hasPrefix("__tsan_")
    {
      self = .stillwater
    } else if name.hasPrefix("$s") {
      let isInModule = name.dropFirst(2).first?.isNumber == true
      let isUsers = isInModule && !Self.libraryModules.contains(where: begins)
      self = isUsers ? .user(function: name) : .inlinedLibrary
    } else {
      self = .user(function: name)
    }
  }

  /// Whether an atomic is one in which compiled code keeps a type or a conformance that it has looked up.
  static func isCompilersCache(at address: UInt, usedAt code: UInt) -> Bool {
    if SymbolTable.name(at: code - 1)?.hasPrefix("__swift_") == true { return true }
    guard let name = SymbolTable.name(at: address), name.hasPrefix("$s") else { return false }
    return !name.contains(/v(p|pZ)$|Tv[0-9]*_$/)
  }

  /// Whether a variable is one of ours: in our module, or in our extension of another's type.
  static func isOwn(storage name: String) -> Bool {
    ownModules.contains {
      name.hasPrefix("$s\($0.utf8.count)\($0)") || name.contains("\($0.utf8.count)\($0)E")
    } || (name.hasPrefix("$sSo") && name.contains("Stillwater"))
  }

  /// Functions that the compiler has merged have no name, and the locks' witnesses are among them.
  private static func inFoundation(_ name: String?) -> Author {
    guard let name else { return .wrapper }
    let isLock = lockClasses.contains {
      name.hasPrefix("$s10Foundation\($0.utf8.count)\($0)")
    }
    return isLock ? .wrapper : .toolchain
  }
}
