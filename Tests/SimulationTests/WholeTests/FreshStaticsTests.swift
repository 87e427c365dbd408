#if INTERPOSED
  import Foundation
  import FoundationNetworking
  import Stillwater
  import Synchronization
  import TestSupport
  import Testing

  nonisolated(unsafe) private var launches = 0
  nonisolated(unsafe) private var names = ["first"]
  nonisolated(unsafe) private var pending: Task<Void, any Error>?

  private enum Counts {
    static let calls = Mutex(0)
  }

  /// Starts its consumer on first use.
  private actor Journal {
    static let shared = Journal()
    private var inbox: AsyncStream<String>.Continuation?
    private(set) var written = 0

    func add(_ line: String) {
      if inbox == nil {
        let (lines, inbox) = AsyncStream<String>.makeStream()
        self.inbox = inbox
        Task { for await _ in lines { written += 1 } }
      }
      inbox?.yield(line)
    }
  }

  /// Starts work of every kind when it is asked to, and keeps no handle on any.
  private final class Heart: Sendable {
    static let shared = Heart()
    let beats = Atomic(0)

    func start() {
      Task {
        while true {
          try await Task.sleep(for: .seconds(1))
          beats.add(1, ordering: .relaxed)
        }
      }
    }

    func startOthers() {
      DispatchQueue.global().asyncAfter(deadline: .now() + 60) {}
      Thread.detachNewThread { while true { Thread.sleep(forTimeInterval: 60) } }
    }
  }

  /// Keeps its parts in each kind of collection, with room to spare.
  private final class Ward: @unchecked Sendable {
    static let shared = Ward()
    var (list, table) = ([Heart](), [String: Heart]())
    var spare = (0..<200).map { _ in [AnyObject?](unsafeUninitializedCapacity: 30) { _, _ in } }
  }

  private enum Pump {
    nonisolated(unsafe) static var isStarted = false
    static let ticker = Task { while true { try await Task.sleep(for: .seconds(1)) } }

    static func start() {
      guard !exchange(&isStarted, with: true) else { return }
      Task { try await Task.sleep(for: .seconds(60)) }
    }
  }

  private enum Screen {
    static let name = Thread.isMainThread ? "wide" : DispatchQueue.main.sync { "wide" }
    static let safeName = "wide".uppercased()
    static let key = {
      var key = pthread_key_t()
      return pthread_key_create(&key, nil)
    }()
  }

  private final class Mock: URLProtocol {}

  @Suite(.explored(runs: 20)) struct FreshStaticsTests {
    @Test(arguments: 1...3) func eachRunBeginsAsAProgramDoes(_: Int) {
      launches += 1
      names.append("second")
      #expect(launches == 1 && names == ["first", "second"])
      #expect(Counts.calls.withLock { exchange(&$0, with: 1) } == 0)
    }

    @Test func aSingletonThatStartsLateWorksInEveryRun() async {
      await Journal.shared.add("hello")
      await Simulation.current.settle()
      #expect(await Journal.shared.written == 1)
    }

    @Test(.enabled(if: isDebugBuild)) func whatAStaticStartsIsOnVirtualTimeAndNoLeak() async {
      Heart.shared.start()
      Heart.shared.startOthers()
      Pump.start()
      _ = Pump.ticker
      pending = Task { try await Task.sleep(for: .seconds(60)) }
      await Simulation.current.advance(by: .seconds(3))
      #expect(Heart.shared.beats.load(ordering: .relaxed) == 3)
    }

    @Test(.enabled(if: hasToolchainSymbols)) func foundationsCentresAndStoresAreFresh() throws {
      let (name, heard) = (Notification.Name("ping"), Counts.calls.withLock { $0 })
      _ = NotificationCenter.default.addObserver(forName: name, object: nil, queue: nil) { _ in
        Counts.calls.withLock { $0 += 1 }
      }
      NotificationCenter.default.post(name: name, object: nil)
      #expect(Counts.calls.withLock { $0 } == heard + 1)

      #expect(ProcessInfo.processInfo.environment["FRESH"] == nil)
      setenv("FRESH", "no", 1)
      #expect(UserDefaults.standard.string(forKey: "fresh") == nil)
      UserDefaults.standard.register(defaults: ["fresh": "no"])
      #expect(URLSessionConfiguration.default.protocolClasses?.contains { $0 == Mock.self } != true)
      _ = URLProtocol.registerClass(Mock.self)

      #expect(HTTPCookieStorage.shared.cookies?.isEmpty != false)
      let cookie = HTTPCookie(properties: [.domain: "a.test", .path: "/", .name: "a", .value: "b"])
      HTTPCookieStorage.shared.setCookie(try #require(cookie))
      #expect(URLCache.shared.memoryCapacity != 7)
      URLCache.shared = URLCache(memoryCapacity: 7, diskCapacity: 0, diskPath: nil)
    }
  }

  @Suite(.ownProcess) struct ClosuresInTheirOwnProcessTests {
    @Test func aDeadlockThroughAnInitializerNamesTheStatic() async {
      @Sendable func useOnBoth(_ use: @escaping @Sendable () -> String) async {
        let onMain = Task { @MainActor in use() }
        _ = await Task.detached(operation: use).value
        _ = await onMain.value
      }
      let failure = await Explorer().run { _ in await useOnBoth { Screen.name } }.failure
      #expect(failure?.kind == .deadlock)
      #expect(failure?.description.contains("the initializer of Screen.name") == true)
      #expect(await Explorer().run { _ in await useOnBoth { Screen.safeName } }.failure == nil)
    }

    @Test func aValueFromBeforeTheSearchIsPutBackWhole() async {
      (launches, names) = (5, [String(repeating: "long", count: 20)])
      await explore(runs: 50) { _ in
        #expect(launches == 5 && names == [String(repeating: "long", count: 20)])
        launches += 1
        names[0] += "er"
        names = []
      }
      #expect(launches == 5 && names.count == 1)
    }

    @Test func aLeakBesideASingletonIsStillALeak() async {
      let own = await Explorer(.fifo).run { _ in
        Heart.shared.start()
        Heart().start()
      }
      #expect(own.failure?.kind == .leak)
      #expect(own.failure?.description.contains("task 1") == false)
      let plain = await Explorer(.fifo).run { _ in
        await Journal.shared.add("hello")
        DispatchQueue.global().asyncAfter(deadline: .now() + 1) {}
      }
      #expect(plain.failure?.kind == .leak)
    }

    @Test func theWorkOfASingletonsPartsIsNoLeak() async {
      await explore(runs: 50) { _ in
        for name in ["a", "b", "c"] {
          Ward.shared.list.append(Heart())
          Ward.shared.table[name] = Heart()
        }
        for heart in Ward.shared.list + Ward.shared.table.values { heart.start() }
      }
    }

    @Test func whatASingletonHeldOnceDoesNotHideALeak() async {
      for _ in 0..<50 {
        let outcome = await Explorer(.fifo).run { _ in
          let heart = Heart()
          Ward.shared.list = [Heart(), heart]
          Ward.shared.table = ["a": Heart(), "b": heart]
          heart.start()
          Ward.shared.list.removeLast()
          Ward.shared.table["b"] = nil
        }
        #expect(outcome.failure?.kind == .leak)
      }
    }

    @Test func staticsAreStillFreshAfterAnExhaustiveSearch() async {
      for strategy in [Explorer.Strategy.exhaustive(), .portfolio] {
        await explore(strategy, runs: 3) { sim in
          names.append(sim.choose(from: ["a", "b"]))
          #expect(names.count == 2)
        }
      }
    }

    @Test func aStaticThatMakesAThreadsKeyDoesNotUseThemUp() async {
      await explore(runs: 1_500) { _ in #expect(Screen.key == 0) }
    }
  }
#endif
