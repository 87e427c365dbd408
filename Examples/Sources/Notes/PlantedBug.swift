/// A mistake that the app can be told to make. In the source, each stands beside its fix.
package enum PlantedBug: CaseIterable, Sendable {
  /// The archive is written over, so a kill in the middle leaves none.
  case archiveWrittenInPlace
  /// The new archive takes the old one's name before its contents are on the disk.
  case renameBeforeSync
  /// A note is said to be saved while it is only in the system's memory.
  case missingSync
}
