#if INTERPOSED
  import Stillwater
  import TestSupport
  import Testing

  /// Real loopback sockets, and every explored schedule, must give each scenario's result.
  @Suite struct SocketOracleTests {
    @Test(
      arguments: SocketScenario.transfers + SocketScenario.endings + SocketScenario.connecting
        + SocketScenario.pipes + SocketScenario.polls + SocketScenario.options
        + SocketScenario.datagrams)
    func agreesWithRealSockets(_ scenario: SocketScenario) async {
      let real = await scenario.result()
      #expect(real == scenario.expected)
      await explore(runs: 12, limits: .init(watchdog: generous)) { _ in
        let simulated = await scenario.result()
        #expect(simulated == scenario.expected)
      }
    }
  }
#endif
