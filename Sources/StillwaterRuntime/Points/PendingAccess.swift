import StillwaterSearch

/// The memory that an agent is about to use.
struct PendingAccess {
  enum Way {
    /// Swift has named a variable by its address alone, so only its first byte stands for it.
    case variable
    case memory
    case atomic
  }

  let address: UInt
  var size: UInt = 1
  let isWrite: Bool
  var way: Way = .variable

  var mode: Access { isWrite ? .exclusive : .shared }

  /// Whether it is a data race if both can go ahead at once.
  func races(with other: PendingAccess) -> Bool {
    guard isWrite || other.isWrite, address < other.address + other.size,
      other.address < address + size
    else { return false }
    // A variable is passed `inout` to get the address that an atomic operation in C needs.
    return switch (way, other.way) {
    case (.atomic, let way), (let way, .atomic): way == .memory
    default: true
    }
  }
}
