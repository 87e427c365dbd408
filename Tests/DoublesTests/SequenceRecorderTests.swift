import Stillwater
import TestSupport
import Testing

@Suite struct SequenceRecorderTests {
  @Test(arguments: [true, false]) func aRecorderOlderThanTheRunIsAMisuse(isStopped: Bool) async {
    let (stream, continuation) = AsyncStream<Int>.makeStream()
    defer { continuation.finish() }
    let recorder = SequenceRecorder(stream)
    if isStopped { recorder.stop() }
    let failure = await failure { _ in _ = recorder.values }
    #expect(failure?.kind == (isStopped ? nil : .misuse))
  }

  @Test func nextTakesEachValueOnceAndThenTheError() async {
    await explore(runs: 50) { sim in
      let (stream, source) = AsyncThrowingStream<Int?, any Error>.makeStream()
      let recorder = SequenceRecorder(stream)
      source.yield(nil)
      sim.after(2) { source.yield(2) }
      sim.after(5) { source.finish(throwing: Bug()) }
      let taken = [try await recorder.next(), try await recorder.next()]
      #expect(taken == [nil, 2])
      #expect(sim.elapsed == .seconds(2))
      await #expect(throws: Bug()) { try await recorder.next() }
      #expect(recorder.values == [nil, 2])
    }
  }

  @Test(arguments: [false, true]) func nextFailsIfNoValueComes(hasEnded: Bool) async {
    let (stream, source) = AsyncStream<Int>.makeStream()
    if hasEnded { source.finish() }
    await expectFailure(hasEnded ? "the sequence has ended" : "none came", linesBelow: 1) { _ in
      _ = try await SequenceRecorder(stream).next()
    }
  }

  @Test func recordsValuesWithTheirTimesAndTheEnd() async {
    await simulate { sim in
      await sim.advance(by: .seconds(100))
      let (stream, source) = AsyncStream<Int>.makeStream()
      let recorder = SequenceRecorder(stream.map { $0 * 10 })
      source.yield(1)
      sim.after(2) { source.yield(2) }
      sim.after(5) { source.finish() }
      await eventually(within: .seconds(9)) { recorder.isFinished }
      #expect(recorder.values == [10, 20])
      #expect(recorder.times == [.zero, .seconds(2)])
      #expect(recorder.endTime == .seconds(5))
      #expect(recorder.error == nil)
    }
  }

  @MainActor @Test func recordsAnErrorInRealTime() async {
    let (stream, source) = AsyncThrowingStream<String, any Error>.makeStream()
    let recorder = SequenceRecorder(stream)
    source.yield("a")
    source.finish(throwing: Bug())
    await eventually(within: generous) { recorder.isFinished }
    #expect(recorder.values == ["a"])
    #expect(recorder.error as? TestSupport.Bug == Bug())
  }

  @Test func anEndlessSequenceIsNoLeak() async {
    await explore(runs: 20) { sim in
      let (stream, source) = AsyncStream<Int>.makeStream()
      let recorder = SequenceRecorder(stream)
      source.yield(1)
      await eventually(within: .zero, equals: [1]) { recorder.values }
    }
  }

  @Test func stoppingIsNotAnEnd() async {
    await simulate { sim in
      let (stream, source) = AsyncStream<Int>.makeStream()
      let recorder = SequenceRecorder(stream)
      await sim.settle()
      recorder.stop()
      source.yield(1)
      await sim.settle()
      #expect(recorder.values.isEmpty && !recorder.isFinished)
    }
  }

  @Test func aRecorderThatOutlivesItsRunIsNamed() async throws {
    let kept = Log<SequenceRecorder<Int>>()
    let failure = await failure { _ in kept.add(SequenceRecorder(AsyncStream<Int> { _ in })) }
    #expect(failure?.kind == .leak)
    #expect(
      try #require(failure).text.contains("SequenceRecorderTests.swift:\(#line - 2) is still"))
  }
}
