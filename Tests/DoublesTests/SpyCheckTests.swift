import Stillwater
import TestSupport
import Testing

@Suite struct SpyCheckTests {
  let save = Spy<String, Void>("save")
  let close = Spy<Void, Void>("close")

  init() {
    save("a")
    save("b")
    save("a")
  }

  @Test func checksPass() {
    save.expectCalled()
    save.expectCalled(times: 3)
    save.expectCalled(with: "b")
    save.expectCalled(with: "a", times: 2)
    save.expectCalled(with: "z", times: 0)
    save.expectCalled { $0 > "a" }
    close.expectNotCalled()
  }

  @Test func calledFails() async {
    let text = "Expected close to be called, but it was never called."
    await expectFailure(text, linesBelow: 0) { _ in close.expectCalled() }
  }

  @Test func notCalledFailsAndListsTheCalls() async {
    let text = #"not to be called, but it had 3 calls: 1. save("a") 2. save("b") 3. save("a")"#
    await expectFailure(text, linesBelow: 0) { _ in save.expectNotCalled() }
  }

  @Test func countFails() async {
    let text = "Expected save to be called 2 times, but it had 3 calls"
    await expectFailure(text, linesBelow: 0) { _ in save.expectCalled(times: 2) }
  }

  @Test func argumentsFail() async {
    let text = #"to be called with ("c"), but it had 3 calls, of which 0 matched: 1. save("a")"#
    await expectFailure(text, linesBelow: 0) { _ in save.expectCalled(with: "c") }
  }

  @Test func predicateFails() async {
    let text = "to be called 1 time with matching arguments, but it had 3 calls, of which 2 matched"
    await expectFailure(text, linesBelow: 0) { _ in save.expectCalled(times: 1) { $0 == "a" } }
  }

  @Test func aCheckFailsTheTestOutsideASimulation() async {
    await expectIssue("Expected close to be called", linesBelow: 0) { close.expectCalled() }
  }

  @Test func aSpyWithNoNameIsNamedByItsLine() async {
    await expectFailure("spy@SpyCheckTests.swift:\(#line + 1) to be called", linesBelow: 1) { _ in
      Spy<Int, Void>().expectCalled()
    }
  }

  @Test func comparesTuplesWithLabelsAndOptionals() async {
    let move = Spy<(id: Int?, to: (x: Int, y: Int), error: (any Error)?), Void>("move")
    move((1, (2, 3), nil))
    move((nil, (2, 3), nil))
    move((1, (2, 3), Bug()))
    move.expectCalled(with: (1, (2, 3), nil), times: 1)
    move.expectCalled(with: (nil, (2, 3), nil), times: 1)
    move.expectCalled(with: (1, (2, 3), Bug()), times: 1)
    await expectFailure("of which 0 matched: 1. move(id: Optional(1)", linesBelow: 1) { _ in
      move.expectCalled(with: (1, (2, 4), nil))
    }
  }

  @Test func aLongListIsCut() async {
    let spy = Spy<Int, Void>("tick")
    for tick in 1...1_000 { spy(tick) }
    await expectFailure("20. tick(20) and 980 more", linesBelow: 0) { _ in spy.expectNotCalled() }
  }

  @Test func argumentsThatCannotBeComparedAreAMisuse() async {
    struct Opaque {}
    let spy = Spy<(Int, Opaque), Void>()
    await expectFailure("pass a predicate", kind: .misuse, linesBelow: 1) { _ in
      spy.expectCalled(with: (1, Opaque()), times: 0)
    }
    await expectFailure("pass a predicate", kind: .misuse, linesBelow: 1) { _ in
      expectCallOrder(spy.call(with: (1, Opaque())))
    }
  }

  @Test func aNegativeCountIsAMisuse() async {
    await expectFailure("not -1", kind: .misuse, linesBelow: 0) { _ in save.expectCalled(times: -1)
    }
  }

  @Test func orderPassesWithOtherCallsBetween() {
    close()
    expectCallOrder(save.call(with: "a"), save.call { $0 == "a" }, close.anyCall)
  }

  @Test func orderFailsAndMergesTheCalls() async {
    close()
    save("c")
    let text = """
      Expected a call of save("b") after close(…), but there was none. The calls were: \
      1. save("a") 2. save("b") 3. save("a") 4. close() 5. save("c")
      """
    await expectFailure(text, linesBelow: 1) { _ in
      expectCallOrder(close.anyCall, save.call(with: "b"))
    }
  }

  @Test func orderDoesNotCountOneCallTwice() async {
    await expectFailure("but there was none", linesBelow: 1) { _ in
      expectCallOrder(save.call(with: "b"), save.call(with: "b"))
    }
  }
}
