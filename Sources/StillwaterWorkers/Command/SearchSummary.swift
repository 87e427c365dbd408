import StillwaterCore
import StillwaterRuntime

/// What came of the search of one case, for the command.
package struct SearchSummary: Codable, Sendable {
  package struct Failure: Codable, Sendable {
    /// See `Simulation.Failure.Kind`.
    package var kind: String
    package var verdict: String
    /// The report, without a way to replay it.
    package var text: String
    package var location: SourceLine
    /// The same for failures that have one cause, and empty if that is not known.
    package var cause: String = ""
    package var token: String?
    package var html: String?

    /// For a test that has failed with no report.
    package init(verdict: String, text: String, at location: SourceLine) {
      (kind, self.verdict, self.text, self.location) = ("failure", verdict, text, location)
    }

    package init(_ report: Report, token: String, under orders: Orders) {
      var report = report
      report.token = nil
      (kind, verdict, text) = (
        report.finding.kind.rawValue, report.verdict, report.textWithoutLocation
      )
      (location, cause) = report.cause
      self.token = token.isEmpty ? nil : token
      report.token = self.token
      report.replayCommand = orders.replayCommand.replacing(Orders.tokenMark, with: token)
      html = report.html
    }

    /// Whether it says more about what a simulation cannot do than about the test.
    package var isObstacle: Bool {
      [.escaped, .blocked, .misuse, .stepLimit, .diverged].contains(Finding.Kind(rawValue: kind))
    }
  }

  package var runs: Int = 0
  /// Whether a longer search would still see new orderings.
  package var hasMore: Bool = false
  package var hasRealEffects: Bool = false
  package var hasOwnSimulation: Bool = false
  package var leftovers: [String] = []
  package var notes: [String] = []
  package var failure: Failure?

  package init() {}

  package init(_ outcome: Explorer.Outcome, with settings: RunSettings, under orders: Orders) {
    (runs, hasMore, hasRealEffects) = (
      outcome.runs, outcome.coverage.hasMore, settings.hasRealEffects
    )
    hasOwnSimulation = settings.adoption?.hasOwnSimulation == true
    leftovers = settings.adoption?.leftovers.map { Report($0, of: settings).parties } ?? []
    notes = outcome.coverage.fallsShort ? [outcome.description] : outcome.coverage.notes
    failure = outcome.failure.map { Failure($0.report, token: $0.token, under: orders) }
  }
}
