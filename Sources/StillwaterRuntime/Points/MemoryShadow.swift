import CInterpose

/// A run's filter in C, which keeps the uses of private memory from Swift. See `Shadow.h`.
final class MemoryShadow {
  /// The instructions that a search has seen to share memory between agents.
  final class Sites {
    fileprivate let table: OpaquePointer = stillwater_sites_make()

    deinit { stillwater_sites_free(table) }

    /// Call it between two runs. Returns how many the first has found.
    func adoptNewOnes() -> Int { stillwater_sites_adopt(table) }
  }

  static let isAvailable: Bool = stillwater_is_instrumented()
  private static let cellSize: UInt = UInt(STILLWATER_CELL_SIZE)

  let filter: OpaquePointer
  private let sites: Sites?

  /// With no `sites`, as in a replay, it lets every use through.
  init(for sites: Sites?, learns: Bool) {
    (filter, self.sites) = (stillwater_shadow_make(sites?.table, learns), sites)
  }

  deinit { stillwater_shadow_free(filter) }

  var isFull: Bool { stillwater_shadow_is_full(filter) }

  /// The address by which a search knows a variable. Where uses of any size can overlap, that is its cell's.
  static func subject(at address: UInt) -> UInt {
    isAvailable ? address - address % cellSize : address
  }

  static func cells(of access: PendingAccess) -> StrideTo<UInt> {
    let end = access.address + min(access.size, UInt(STILLWATER_COPY_LIMIT))
    return stride(from: subject(at: access.address), to: end, by: Int(cellSize))
  }

  /// Returns whether this is the first call for the cell since its memory was allocated.
  func claim(_ cell: UInt) -> Bool { stillwater_shadow_claim(filter, cell) }

  /// Lets every use of these bytes through, in place of those that it was watching.
  func watch(_ accesses: some Sequence<PendingAccess>) {
    stillwater_shadow_stop_watching(filter)
    for access in accesses { stillwater_shadow_watch(filter, access.address, access.size) }
  }
}
