import StillwaterKernel
import StillwaterSearch
import Testing

@Suite struct ContainerTests {
  @Test(arguments: 0..<UInt64(50)) func aDequeActsAsAnArray(seed: UInt64) {
    var random = Generator(seed: seed)
    var (deque, array) = (Deque<Int>(), [Int]())
    for value in 0..<300 {
      let index = Bool.random(using: &random) ? 0 : random.next(below: array.count + 1)
      if random.next(below: 5) < 2, index < array.count {
        #expect(deque.remove(at: index) == array.remove(at: index))
      } else {
        deque.insert(value, at: index)
        array.insert(value, at: index)
      }
      #expect(deque.withBuffer(Array.init) == array && deque.first == array.first)
    }
  }

  @Test(arguments: 0..<UInt64(50)) func timersComeByDeadlineAndThenByArrival(seed: UInt64) {
    var random = Generator(seed: seed)
    var (heap, sorted) = (TimerHeap<Int>(), [(deadline: Int64, timer: Int)]())
    for timer in 0..<200 {
      let deadline = Int64(random.next(below: 10))
      heap.insert(timer, deadline: deadline)
      sorted.append((deadline, timer))
      sorted.sort(by: <)
      if random.next(below: 3) == 0 { #expect(heap.popFirst() == sorted.removeFirst().timer) }
    }
    #expect(heap.sorted.map(\.element) == sorted.map(\.timer))
  }

  @Test func aStreakGivesWayAtItsLimitAndStartsAgain() {
    var streak = Streak(limit: 3)
    #expect((0..<6).map { _ in streak.mustGiveWay() } == [false, false, true, false, false, true])
  }

  @Test func timeStopsAtItsEnd() {
    #expect(VirtualClock.instant(.max, after: 5) == VirtualClock.endOfTime)
    #expect(VirtualClock.instant(2, after: 5) == 7)
  }
}
