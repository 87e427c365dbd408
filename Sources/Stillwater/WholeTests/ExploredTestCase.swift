#if os(Linux)
  /// An XCTest case whose tests each run under many schedules, as in `explore`.
  ///
  /// A failed `XCTAssert` is searched in silence, reduced, and reported once.
  @available(Stillwater 1, *)
  open class ExploredTestCase: SimulatedTestCase {
    /// The strategy, the budget and the seed.
    open class var explorer: Explorer { Explorer() }
    /// How late ready work may be, so that a timer can overtake it.
    open class var drift: Duration { .zero }
    /// Where the search may switch from one agent to another.
    open class var switching: Explorer.Switching { .anywhere }
    /// Tokens whose schedules are replayed before each search.
    open class var regressions: [String] { [] }
    /// Variables, such as `Cache.entries`, whose data races are a warning and no failure.
    open class var knownRaces: [String] { [] }

    override class var mode: Session.Mode { .explore(explorer) }

    override class var options: RunOptions {
      var options: RunOptions = super.options
      options.search = SearchOptions(
        drift: drift, switching: switching, regressions: regressions, knownRaces: knownRaces)
      return options
    }
  }
#endif
