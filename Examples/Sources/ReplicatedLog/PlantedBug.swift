/// A mistake that a node can be told to make. In `Node`, each stands beside its fix.
package enum PlantedBug: CaseIterable, Sendable {
  /// A node votes twice in one term, so two can lead it.
  case splitBrain
  /// A leader times its lease by the wall clock. If that is set back, it answers reads after another has taken over.
  case staleLease
  /// A node says that it has an entry which is not yet on its disk.
  case acknowledgesBeforeSync
}
