import Dispatch
import Stillwater
import TestSupport
import Testing

@Suite struct SpyTests {
  @Test func recordsCallsInOrder() {
    let spy = Spy<Int, Void>()
    spy(1)
    spy(2)
    #expect(spy.calls == [1, 2])
    #expect(spy.callCount == 2)
  }

  @Test func isACallbackOfAnyNumberOfArguments() {
    func call(none: @Sendable () -> Void) { none() }
    func call(one: @Sendable (Int) -> Void) { one(1) }
    func call(two: @Sendable (Int, String) -> Void) { two(2, "b") }
    let none = Spy<Void, Void>()
    let one = Spy<Int, Void>()
    let two = Spy<(Int, String), Void>()
    call(none: none.callAsFunction)
    call(one: one.callAsFunction)
    call(two: two.callAsFunction)
    none.expectCalled(times: 1)
    one.expectCalled(with: 1)
    two.expectCalled(with: (2, "b"))
  }

  @Test func answersWithAValueASequenceOrAClosure() {
    #expect([1, 2].map(Spy<Int, String>(returning: "a").callAsFunction) == ["a", "a"])
    #expect([1, 2].map(Spy<Int, Int> { $0 * 2 }.callAsFunction) == [2, 4])
    let sequence = Spy<Void, Int?>(returning: 1, then: 2, nil)
    #expect([sequence(), sequence(), sequence(), sequence()] == [1, 2, nil, nil])
  }

  @Test func wrapsARealFunction() {
    let spy = Spy<Int, Int>(calling: abs)
    #expect(spy(-3) == 3)
    #expect(spy.calls == [-3])
  }

  @Test func isRestubbedAndReset() {
    let spy = Spy<Int, Int>(returning: 0)
    spy.stub(returning: 1, then: 2)
    #expect([spy(0), spy(0)] == [1, 2])
    spy.stub { $0 + 10 }
    spy.reset()
    spy.expectNotCalled()
    #expect(spy(1) == 11)
    #expect(spy.calls == [1])
  }

  @Test func throwsWhatItIsToldTo() throws {
    let spy = ThrowingSpy<Int, String>(throwing: Bug("first"))
    #expect(throws: Bug("first")) { try spy(1) }
    spy.stub(with: .failure(Bug("second")), then: .success("a"))
    #expect(throws: Bug("second")) { try spy(2) }
    #expect(try spy(3) == "a")
    spy.stub(returning: "b", then: "c")
    #expect(try [spy(4), spy(5)] == ["b", "c"])
    spy.stub(throwing: Bug("third"))
    #expect(throws: Bug("third")) { try spy(6) }
    #expect(spy.calls == [1, 2, 3, 4, 5, 6])
    #expect(try ThrowingSpy<Void, Int>(returning: 7)() == 7)
    #expect(throws: Never.self) { try ThrowingSpy<Void, Void>()() }
  }

  @Test func recordsTheUsesOfAProperty() {
    let volume = PropertySpy("volume", value: 1)
    volume.value += 2
    volume.stub(returning: 9)
    #expect(volume.value == 9)
    volume.reads.expectCalled(times: 2)
    #expect(volume.writes.calls == [3])
    expectCallOrder(volume.reads.anyCall, volume.writes.call(with: 3), volume.reads.anyCall)
    volume.reset()
    #expect(volume.reads.calls.isEmpty && volume.writes.calls.isEmpty)
    #expect(volume.value == 9)
  }

  @Test func holdsValuesThatAreNotSendable() {
    final class Screen {}
    let screen = Screen()
    let present = Spy<Screen, Screen>(returning: screen)
    #expect(present(screen) === screen)
    present.expectCalled { $0 === screen }
  }

  @Test func mayBeUsedFromItsOwnAnswerAndFromADeinit() {
    final class Parting: Sendable {
      let farewell: @Sendable () -> Void
      init(_ farewell: @escaping @Sendable () -> Void) { self.farewell = farewell }
      deinit { farewell() }
    }
    let spy = Spy<Parting?, Int>(returning: 0)
    spy.stub { [parting = Parting { _ = spy(nil) }] _ in
      withExtendedLifetime(parting) { spy.callCount }
    }
    #expect(spy(Parting { _ = spy(nil) }) == 1)
    spy.reset()
    #expect(spy.callCount == 1)
    spy.stub(returning: 0)
    #expect(spy.callCount == 2)
  }

  @Test func losesNoCallOfRealThreads() {
    let spy = Spy<Int, Int>(returning: 1, then: 2, 0)
    let answers = Log<Int>()
    DispatchQueue.concurrentPerform(iterations: 2_000) { answers.add(spy($0)) }
    #expect(spy.calls.sorted() == Array(0..<2_000))
    #expect(answers.entries.reduce(0, +) == 3)
  }

  @Test func callsAndFulfilmentsAreRowsOfTheTrace() async throws {
    let outcome = await Explorer(.random, runs: 1).run { _ in
      let saved = AsyncExpectation("saved")
      Spy<(Int, String), Void>("save")((1, "a"))
      saved.fulfill()
      await saved.wait(timeout: .zero)
      throw Bug()
    }
    let report = try #require(outcome.failure).text
    #expect(report.contains(#"called save(1, "a")"#))
    #expect(report.contains(#"fulfilled "saved""#))
  }
}
