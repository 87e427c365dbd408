import Stillwater
import Towers

let address = "https://towers.test/tallest"
let shard = Tower(name: "The Shard", metres: 309.6)
let burj = Tower(name: "Burj Khalifa", metres: 828)

/// The service's two APIs, so that each test runs against both.
enum API: CaseIterable {
  case completionHandler, async

  func towers(from service: TowerService) async throws -> [Tower] {
    switch self {
    case .completionHandler:
      try await waitForCallback(timeout: .seconds(60)) { done in
        service.fetchTowers(completion: done)
      }
    case .async:
      try await service.towers()
    }
  }
}
