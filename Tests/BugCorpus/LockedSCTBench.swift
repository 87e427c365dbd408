#if INTERPOSED
  import Foundation
  import Stillwater

  // The programs of `SCTBench.swift` as the originals are written: threads and locks, and no yields.
  // Where an original has a variable with no lock, it is `Guarded`, so the bug is not a data race.
  let lockedSCTBench: [Program] = [
    port("account", account),
    port("bluetooth_driver", bluetoothDriver),
    port("deadlock01", fails: .deadlock, deadlock01),
    port("lazy01", lazy01),
    port("reorder_3") { try reorder(setters: 2, checkers: 1, isFixed: $0) },
    port("reorder_10") { try reorder(setters: 9, checkers: 1, isFixed: $0) },
    port("reorder_20") { try reorder(setters: 10, checkers: 10, isFixed: $0) },
    port("stack", stack),
    port("token_ring", tokenRing),
    port("twostage") { try twoStage(writers: 1, isFixed: $0) },
    port("twostage_20") { try twoStage(writers: 19, isFixed: $0) },
    port("twostage_100") { try twoStage(writers: 99, isFixed: $0) },
    port("wronglock", wrongLock),
  ]

  private func port(
    _ name: String, fails kind: Simulation.Failure.Kind = .threw,
    _ run: @escaping @Sendable (_ isFixed: Bool) throws -> Void
  ) -> Program {
    Program("\(name), with locks", fails: kind) { _, isFixed in try run(isFixed) }
  }

  private func account(isFixed: Bool) throws {
    let (lock, balance, finished) = (NSLock(), Plain(10), Plain(0))
    let change: @Sendable (Int) -> Void = { amount in
      lock.withLock {
        balance.value += amount
        finished.value += 1
      }
    }
    let check: Block = {
      try lock.withLock {
        guard finished.value == 2 else { return }
        try require(balance.value == (isFixed ? 10 + 2 - 4 : 10 - 2 - 4), "wrong balance")
      }
    }
    try runOnThreads([check, { change(2) }, { change(-4) }])
  }

  private func bluetoothDriver(isFixed: Bool) throws {
    let (lock, pending, isStopping, isStopped) = (
      NSLock(), Plain(1), Guarded(false), Guarded(false)
    )
    let finishOne: @Sendable () -> Void = {
      lock.withLock {
        pending.value -= 1
        if pending.value == 0 { isStopped.value = true }
      }
    }
    let work: Block = {
      guard !isStopping.value else { return }
      let isRegistered = lock.withLock {
        if isFixed && isStopping.value { return false }
        pending.value += 1
        return true
      }
      guard isRegistered else { return }
      try require(!isStopped.value, "I/O on a stopped driver")
      finishOne()
    }
    let stop: Block = {
      isStopping.value = true
      finishOne()
    }
    try runOnThreads([work, stop])
  }

  private func deadlock01(isFixed: Bool) throws {
    let (first, second, counter) = (NSLock(), NSLock(), Plain(0))
    let (outer, inner) = isFixed ? (first, second) : (second, first)
    try runOnThreads([
      { first.withLock { second.withLock { counter.value += 1 } } },
      { outer.withLock { inner.withLock { counter.value -= 1 } } },
    ])
  }

  private func lazy01(isFixed: Bool) throws {
    let (lock, data) = (NSLock(), Plain(0))
    try runOnThreads([
      { lock.withLock { data.value += 1 } },
      { lock.withLock { data.value += 2 } },
      { try require(lock.withLock { data.value } < (isFixed ? 4 : 3), "ran after both") },
    ])
  }

  private func reorder(setters: Int, checkers: Int, isFixed: Bool) throws {
    let (a, b) = (Guarded(0), Guarded(0))
    let set: Block = {
      a.value = 1
      b.value = -1
    }
    let check: Block = {
      guard isFixed else { return try require((a.value, b.value) != (1, 0), "half an update") }
      // The second write implies the first, and that is all that a checker may rely on.
      if b.value == -1 { try require(a.value == 1, "half an update") }
    }
    try runOnThreads(
      Array(repeating: set, count: setters) + Array(repeating: check, count: checkers))
  }

  private func stack(isFixed: Bool) throws {
    let (lock, top, hasItems) = (NSLock(), Plain(0), Plain(false))
    let push: Block = {
      for _ in 0..<10 {
        lock.withLock {
          top.value += 1
          hasItems.value = true
        }
      }
    }
    let pop: Block = {
      for _ in 0..<10 {
        try lock.withLock {
          guard hasItems.value else { return }
          try require(top.value > 0, "underflow")
          top.value -= 1
          if isFixed && top.value == 0 { hasItems.value = false }
        }
      }
    }
    try runOnThreads([push, pop])
  }

  private func tokenRing(isFixed: Bool) throws {
    let (lock, finished, values) = (NSLock(), Plain(0), Plain([1, 2, 1]))
    let pass: @Sendable (Int) -> Void = { index in
      lock.withLock {
        // Without the fix, a node does not wait for the one before it.
        if isFixed && finished.value != index { return }
        let previous = values.value[(index + 2) % 3]
        values.value[index] = index == 0 ? (previous + 1) % 4 : previous
        finished.value += 1
      }
    }
    let check: Block = {
      try lock.withLock {
        if finished.value == 3 { try require(Set(values.value).count == 1, "the ring disagrees") }
      }
    }
    try runOnThreads([{ pass(0) }, { pass(1) }, { pass(2) }, check])
  }

  private func twoStage(writers: Int, isFixed: Bool) throws {
    let (firstLock, secondLock, first, second) = (NSLock(), NSLock(), Plain(0), Plain(0))
    let secondStage: @Sendable () -> Void = { secondLock.withLock { second.value = 2 } }
    let write: Block = {
      firstLock.withLock {
        first.value = 1
        if isFixed { secondStage() }
      }
      if !isFixed { secondStage() }
    }
    let read: Block = {
      let seen = firstLock.withLock { first.value }
      guard seen != 0 else { return }
      try require(secondLock.withLock { second.value } == seen + 1, "between the stages")
    }
    try runOnThreads(Array(repeating: write, count: writers) + [read])
  }

  private func wrongLock(isFixed: Bool) throws {
    let (lock, data) = (NSLock(), Guarded(0))
    let otherLock = isFixed ? lock : NSLock()
    let verify: Block = {
      try lock.withLock {
        let before = data.value
        data.value += 1
        try require(data.value == before + 1, "another thread got in")
      }
    }
    let increment: Block = { otherLock.withLock { data.value += 1 } }
    try runOnThreads([verify] + Array(repeating: increment, count: 7))
  }
#endif
