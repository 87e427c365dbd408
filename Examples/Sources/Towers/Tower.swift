/// A tall building.
public struct Tower: Codable, Equatable, Sendable {
  /// What it is called.
  public let name: String
  /// How tall it is.
  public let metres: Double

  /// Makes a tower.
  public init(name: String, metres: Double) {
    self.name = name
    self.metres = metres
  }
}

/// Why there is no list of towers to show.
public enum TowerError: Error, Equatable {
  /// The service's address is not a web URL.
  case invalidURL
  /// The server replied with nothing.
  case missingData
  /// The reply is not a list of towers.
  case badJSON
  /// The server took too long.
  case timedOut
  /// The server could not be reached, or refused.
  case unavailable
}
