/// Keeps each forecast, or the request for it, until the next sweep.
package actor ForecastCache {
  package static let shared: ForecastCache = ForecastCache()

  private var forecasts: [String: Task<String, any Error>] = [:]

  private init() {
    Task {
      while true {
        try await Task.sleep(for: .seconds(600))
        await sweep()
      }
    }
  }

  /// Callers that ask at once share one request.
  func forecast(for city: String, fetch: @escaping @Sendable () async throws -> String) async throws
    -> String
  {
    let task = forecasts[city] ?? Task(operation: fetch)
    forecasts[city] = task
    return try await task.value
  }

  private func sweep() { forecasts = [:] }
}
