#if INTERPOSED
  import Stillwater
  import TestSupport
  import Testing

  /// What the runtime sets up once in a process must not show in the run that happens to come first.
  @Suite struct RuntimeSetUpTests {
    /// The runtime makes a queue for each priority on first use, and wakes its real pool for that.
    /// No other test may use these priorities.
    @Test(arguments: 26...31 as ClosedRange<UInt8>)
    func aSeedGivesTheSameRunsAtTheFirstUseOfAPriority(rawValue: UInt8) async {
      func orders() async -> [String] {
        let orders = Log<String>()
        await explore(runs: 30, seed: 1) { _ in
          let log = Log<String>()
          let waiter = Task(priority: TaskPriority(rawValue: rawValue)) {
            await Task { log.add("a") }.value
            log.add("b")
          }
          log.add("c")
          log.add("d")
          await waiter.value
          orders.add(log.entries.joined())
        }
        return orders.entries
      }
      let (first, second) = await (orders(), orders())
      #expect(first == second)
      #expect(Set(first).count > 1)
    }
  }
#endif
