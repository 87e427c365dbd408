import Foundation

/// The arguments that every way of starting a simulation has.
@available(Stillwater 1, *)
struct RunOptions: Sendable {
  let leftovers: Simulation.Leftovers
  let limits: Simulation.Limits
  let start: Date
  var search: SearchOptions = SearchOptions()
  /// See `Adoption`.
  var isAdopted: Bool = false
}
