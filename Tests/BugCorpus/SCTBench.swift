import Stillwater

// Ports, from their descriptions, of programs in SCTBench (Thomson, Donaldson and Betts).
let sctBench: [Program] = [
  port("account", account),
  port("bluetooth_driver", bluetoothDriver),
  port("deadlock01", fails: .deadlock, deadlock01),
  port("lazy01", lazy01),
  port("reorder_3") { try await reorder(setters: 2, checkers: 1, isFixed: $0) },
  port("reorder_10") { try await reorder(setters: 9, checkers: 1, isFixed: $0) },
  port("reorder_20") { try await reorder(setters: 10, checkers: 10, isFixed: $0) },
  port("stack", stack),
  port("token_ring", tokenRing),
  port("twostage") { try await twoStage(writers: 1, isFixed: $0) },
  port("twostage_20") { try await twoStage(writers: 19, isFixed: $0) },
  port("twostage_100") { try await twoStage(writers: 99, isFixed: $0) },
  port("wronglock", wrongLock),
]

private func port(
  _ name: String, fails kind: Simulation.Failure.Kind = .threw,
  _ run: @escaping @Sendable (_ isFixed: Bool) async throws -> Void
) -> Program {
  Program(name, fails: kind) { _, isFixed in try await run(isFixed) }
}

private func account(isFixed: Bool) async throws {
  let (lock, balance, finished) = (AsyncLock(), Variable(10), Variable())
  let change: @Sendable (Int) async -> Void = { amount in
    await lock.holding {
      await balance.add(amount)
      await finished.add(1)
    }
  }
  let check: Job = {
    try await lock.holding {
      guard await finished.read() == 2 else { return }
      try require(await balance.read() == (isFixed ? 10 + 2 - 4 : 10 - 2 - 4), "wrong balance")
    }
  }
  try await runTogether([check, { await change(2) }, { await change(-4) }])
}

private func bluetoothDriver(isFixed: Bool) async throws {
  let (lock, pending, isStopping, isStopped) = (AsyncLock(), Variable(1), Variable(), Variable())
  let finishOne: @Sendable () async -> Void = {
    await lock.holding {
      await pending.add(-1)
      if await pending.read() == 0 { await isStopped.write(1) }
    }
  }
  let work: Job = {
    guard await isStopping.read() == 0 else { return }
    let isRegistered = await lock.holding {
      if isFixed, await isStopping.read() == 1 { return false }
      await pending.add(1)
      return true
    }
    guard isRegistered else { return }
    try require(await isStopped.read() == 0, "I/O on a stopped driver")
    await finishOne()
  }
  let stop: Job = {
    await isStopping.write(1)
    await finishOne()
  }
  try await runTogether([work, stop])
}

private func deadlock01(isFixed: Bool) async throws {
  let (first, second, counter) = (AsyncLock(), AsyncLock(), Variable())
  let (outer, inner) = isFixed ? (first, second) : (second, first)
  try await runTogether([
    { await first.holding { await second.holding { await counter.add(1) } } },
    { await outer.holding { await inner.holding { await counter.add(-1) } } },
  ])
}

private func lazy01(isFixed: Bool) async throws {
  let (lock, data) = (AsyncLock(), Variable())
  try await runTogether([
    { await lock.holding { await data.add(1) } },
    { await lock.holding { await data.add(2) } },
    { try require(await lock.holding(data.read) < (isFixed ? 4 : 3), "ran after both") },
  ])
}

private func reorder(setters: Int, checkers: Int, isFixed: Bool) async throws {
  let (a, b) = (Variable(), Variable())
  let set: Job = {
    await a.write(1)
    await b.write(-1)
  }
  let check: Job = {
    if isFixed {
      // The second write implies the first, and that is all that a checker may rely on.
      guard await b.read() == -1 else { return }
      return try require(await a.read() == 1, "half an update")
    }
    let seen = await (a.read(), b.read())
    try require(seen != (1, 0), "half an update")
  }
  try await runTogether(
    Array(repeating: set, count: setters) + Array(repeating: check, count: checkers))
}

private func stack(isFixed: Bool) async throws {
  let (lock, top, hasItems) = (AsyncLock(), Variable(), Variable())
  let push: Job = {
    for _ in 0..<10 {
      await lock.holding {
        await top.add(1)
        await hasItems.write(1)
      }
    }
  }
  let pop: Job = {
    for _ in 0..<10 {
      try await lock.holding {
        guard await hasItems.read() == 1 else { return }
        try require(await top.read() > 0, "underflow")
        await top.add(-1)
        if isFixed, await top.read() == 0 { await hasItems.write(0) }
      }
    }
  }
  try await runTogether([push, pop])
}

private func tokenRing(isFixed: Bool) async throws {
  let (lock, finished) = (AsyncLock(), Variable())
  let values = [Variable(1), Variable(2), Variable(1)]
  let pass: @Sendable (Int) async -> Void = { index in
    await lock.holding {
      // Without the fix, a node does not wait for the one before it.
      if isFixed, await finished.read() != index { return }
      let previous = await values[(index + 2) % 3].read()
      await values[index].write(index == 0 ? (previous + 1) % 4 : previous)
      await finished.add(1)
    }
  }
  let check: Job = {
    try await lock.holding {
      guard await finished.read() == 3 else { return }
      let seen = await [values[0].read(), values[1].read(), values[2].read()]
      try require(Set(seen).count == 1, "the ring disagrees")
    }
  }
  try await runTogether([{ await pass(0) }, { await pass(1) }, { await pass(2) }, check])
}

private func twoStage(writers: Int, isFixed: Bool) async throws {
  let (firstLock, secondLock, first, second) = (AsyncLock(), AsyncLock(), Variable(), Variable())
  let secondStage: @Sendable () async -> Void = {
    await secondLock.holding { await second.write(first.read() + 1) }
  }
  let write: Job = {
    await firstLock.holding {
      await first.write(1)
      if isFixed { await secondStage() }
    }
    if !isFixed { await secondStage() }
  }
  let read: Job = {
    let seen = await firstLock.holding(first.read)
    guard seen != 0 else { return }
    try require(await secondLock.holding(second.read) == seen + 1, "between the stages")
  }
  try await runTogether(Array(repeating: write, count: writers) + [read])
}

private func wrongLock(isFixed: Bool) async throws {
  let (lock, data) = (AsyncLock(), Variable())
  let otherLock = isFixed ? lock : AsyncLock()
  let verify: Job = {
    try await lock.holding {
      let before = await data.read()
      await data.add(1)
      try require(await data.read() == before + 1, "another task got in")
    }
  }
  let increment: Job = { await otherLock.holding { await data.add(1) } }
  try await runTogether([verify] + Array(repeating: increment, count: 7))
}
