#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  private class Logbook<Entry>: @unchecked Sendable {
    var entries: [Entry] = []

    func record(_ entry: Entry) {
      entries.append(entry)
    }
  }

  private final class Door: Sendable {
    private let latch = NSLock()

    func enter() { latch.lock() }
    func leave() { latch.unlock() }
  }

  private final class Safe<Value>: @unchecked Sendable {
    private let door = Door()
    private var value: Value

    init(_ value: Value) { self.value = value }

    var contents: Value {
      get { open { $0 } }
      set { open { $0 = newValue } }
    }

    func open<Result>(_ body: (inout Value) -> Result) -> Result {
      door.enter()
      defer { door.leave() }
      return body(&value)
    }
  }

  private final class Till: @unchecked Sendable {
    let (door, safe, items) = (Door(), Safe(0), Safe<[Int]?>(nil))
    var count = 0

    func put() { items.open { $0!.append(1) } }

    func addByClosure() {
      let old = safe.open { $0 }
      safe.open { $0 = old + 1 }
    }

    func addByAccessor() {
      safe.contents = safe.contents + 1
    }

    func add(_ amount: () -> Int) {
      door.enter()
      let old = count
      door.leave()
      door.enter()
      count = old + amount()
      door.leave()
    }
  }

  private protocol Part {}

  private final class Payload: Part { var size = 0 }

  private final class Crate: @unchecked Sendable {
    var serial = 0
    var part: any Part = Payload()
    var isClosed = false
    var label: Int {
      get { serial }
      set { serial = newValue }
    }

    func stamp() { label = 1 }
  }

  /// Its number follows the existential's type, and reads like the reference counts of an object.
  private final class Hamper: @unchecked Sendable {
    var serial = 0
    var part: Any = Payload()
    var count = 3
    var isClosed = false
  }

  /// Nothing initializes the word before the type in either class's existential, so it may read like a block's length.
  private func dirtySpareWord(of object: AnyObject) {
    Unmanaged.passUnretained(object).toOpaque().storeBytes(of: 0x32, toByteOffset: 40, as: Int.self)
  }

  private actor Mailbag {
    var letters = [1]

    func empty() { letters = [] }
  }

  @Suite struct PlaceTests {
    private func report(of body: @escaping (Simulation) async throws -> Void) async throws -> String
    {
      try #require(await Explorer().run(body).failure).text
    }

    @Test(.enabled(if: isDebugBuild)) func aUseThroughAnAccessorIsInItsOwnMethod() async throws {
      let text = try await report { _ in
        let logbook = Logbook<Int>()
        DispatchQueue.concurrentPerform(iterations: 2) { logbook.record($0) }
      }
      #expect(text.contains(/writes it Logbook\.record/), "\(text)")
    }

    @Test(.enabled(if: isPlainDebugBuild)) func aRaceInAComputedPropertyNamesItsUser() async throws
    {
      let text = try await report { _ in
        let crate = Crate()
        DispatchQueue.concurrentPerform(iterations: 2) { _ in crate.stamp() }
      }
      #expect(text.contains(/Crate\.label\.setter \S+ called from Crate\.stamp/), "\(text)")
    }

    @Test func aTrapIsInItsClosure() async throws {
      let text = try await report { _ in Till().put() }
      #expect(text.contains("trapped closure in Till.put"), "\(text)")
    }

    @Test(.enabled(if: isDebugBuild), arguments: ["addByClosure", "addByAccessor", "add"])
    func aSwitchIsInTheCallerOfALockWrapper(method: String) async throws {
      let text = try await report { _ in
        let till = Till()
        DispatchQueue.concurrentPerform(iterations: 2) { _ in
          switch method {
          case "addByClosure": till.addByClosure()
          case "addByAccessor": till.addByAccessor()
          default: till.add { 1 }
          }
        }
        #expect(till.safe.contents + till.count == 2)
      }
      #expect(
        text.contains("interrupted in Till.\(method)(") && !text.contains("$defer"), "\(text)")
    }

    @Test(.enabled(if: isDebugBuild)) func aPropertyAfterAnExistentialHasItsOwnName() async throws {
      let text = try await report { _ in
        let crate = Crate()
        dirtySpareWord(of: crate)
        DispatchQueue.concurrentPerform(iterations: 2) { _ in crate.isClosed = true }
      }
      #expect(text.contains("Crate.isClosed"), "\(text)")
    }

    @Test(.enabled(if: isDebugBuild)) func wordsThatReadLikeAWholeHeaderHideNoName() async throws {
      let text = try await report { _ in
        let hamper = Hamper()
        dirtySpareWord(of: hamper)
        DispatchQueue.concurrentPerform(iterations: 2) { _ in hamper.isClosed = true }
      }
      #expect(text.contains("Hamper.isClosed"), "\(text)")
    }

    @Test(.enabled(if: isDebugBuild)) func aSynchronousMethodOfAnActorAndAThreadAreNamed()
      async throws
    {
      let text = try await report { sim in
        let thread = Thread { Thread.sleep(forTimeInterval: 1) }
        thread.name = "postman"
        thread.start()
        await Mailbag().empty()
        await sim.advance(by: .seconds(2))
        throw Bug()
      }
      #expect(text.contains("Mailbag Mailbag.empty()") && text.contains("1s postman"), "\(text)")
    }
  }
#endif
