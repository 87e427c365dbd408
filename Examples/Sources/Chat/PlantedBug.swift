/// A mistake that the app can be told to make. In the source, each stands beside its fix.
package enum PlantedBug: CaseIterable, Sendable {
  /// In `TokenStore`: a refresh token is spent twice, which signs the user out.
  case refreshEndsEarly
  /// In `Outbox`: a message arrives just before the worker goes to sleep, and is never sent.
  case lostWakeUp
  /// In `Traffic`: one use of a counter is outside its lock.
  case unguardedCounter
}
