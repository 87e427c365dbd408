import Synchronization
import Testing

/// A Treiber stack of three nodes. Without a count of changes, a pop cannot tell that its node has left and come back.
private final class Stack: Sendable {
  private final class Link: Sendable { let next = Atomic(0) }

  private let head = Atomic(WordPair(first: 0, second: 0))
  private let links = (0...3).map { _ in Link() }
  private let step: UInt

  init(isBroken: Bool) { step = isBroken ? 0 : 1 }

  func push(_ node: Int) {
    while true {
      let old = head.load(ordering: .acquiring)
      links[node].next.store(Int(old.first), ordering: .relaxed)
      if replace(old, by: node) { return }
    }
  }

  func pop() -> Int? {
    while true {
      let old = head.load(ordering: .acquiring)
      guard old.first != 0 else { return nil }
      if replace(old, by: links[Int(old.first)].next.load(ordering: .relaxed)) {
        return Int(old.first)
      }
    }
  }

  private func replace(_ old: WordPair, by node: Int) -> Bool {
    let new = WordPair(first: UInt(node), second: old.second + step)
    return head.compareExchange(expected: old, desired: new, ordering: .acquiringAndReleasing)
      .exchanged
  }
}

func runStack(isBroken: Bool) {
  let stack = Stack(isBroken: isBroken)
  let taken = Mutex<[Int?]>([])
  for node in 1...3 { stack.push(node) }
  together(
    {
      let node = stack.pop()
      taken.withLock { $0.append(node) }
    },
    {
      let (first, second) = (stack.pop(), stack.pop())
      if let first { stack.push(first) }
      taken.withLock { $0.append(second) }
    })
  let nodes = taken.withLock { $0 } + [stack.pop(), stack.pop()]
  #expect(nodes.compactMap(\.self).sorted() == [1, 2, 3])
}

/// The broken reader does not look at the sequence again after it has read.
func runSequenceLock(isBroken: Bool) {
  let sequence = Atomic(0)
  let width = Atomic(0)
  let height = Atomic(0)
  together(
    {
      sequence.add(1, ordering: .acquiringAndReleasing)
      width.store(7, ordering: .relaxed)
      height.store(7, ordering: .relaxed)
      sequence.add(1, ordering: .releasing)
    },
    {
      while true {
        let before = sequence.load(ordering: .acquiring)
        guard before.isMultiple(of: 2) else { continue }
        let size = (width.load(ordering: .acquiring), height.load(ordering: .acquiring))
        guard isBroken || sequence.load(ordering: .acquiring) == before else { continue }
        #expect(size.0 == size.1)
        return
      }
    })
}

private final class SpinLock: @unchecked Sendable {
  private let isHeld = Atomic(false)
  private let isBroken: Bool
  private(set) var count = 0

  init(isBroken: Bool) { self.isBroken = isBroken }

  func increment() {
    if isBroken {
      while isHeld.load(ordering: .acquiring) {}
      isHeld.store(true, ordering: .relaxed)
    } else {
      while isHeld.exchange(true, ordering: .acquiring) {}
    }
    count += 1
    isHeld.store(false, ordering: .releasing)
  }
}

func runSpinLock(isBroken: Bool) {
  let lock = SpinLock(isBroken: isBroken)
  together(lock.increment, lock.increment, lock.increment)
  #expect(lock.count == 3)
}

func runGate(isBroken: Bool) {
  let isTaken = Atomic(false)
  let winners = Atomic(0)
  let enter: @Sendable () -> Void = {
    let wasTaken =
      isBroken ? isTaken.load(ordering: .acquiring) : isTaken.exchange(true, ordering: .acquiring)
    isTaken.store(true, ordering: .releasing)
    if !wasTaken { winners.add(1, ordering: .relaxed) }
  }
  together(enter, enter)
  #expect(winners.load(ordering: .relaxed) == 1)
}

/// The broken release reads the count again, in place of using what its own subtraction gave.
func runReferenceCount(isBroken: Bool) {
  let count = Atomic(2)
  let frees = Atomic(0)
  let release: @Sendable () -> Void = {
    let left = count.subtract(1, ordering: .acquiringAndReleasing).newValue
    if (isBroken ? count.load(ordering: .acquiring) : left) == 0 {
      frees.add(1, ordering: .relaxed)
    }
  }
  together(release, release)
  #expect(frees.load(ordering: .relaxed) == 1)
}
