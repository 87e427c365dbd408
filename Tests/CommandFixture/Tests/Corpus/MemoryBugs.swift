import CLockFree
import Dispatch
import Synchronization
import Testing

/// The broken producer publishes a slot before it has filled it.
private final class Ring: @unchecked Sendable {
  private let head = Atomic(0)
  private let tail = Atomic(0)
  private let slots = UnsafeMutablePointer<Int>.allocate(capacity: 2)
  private let isBroken: Bool

  init(isBroken: Bool) { self.isBroken = isBroken }
  deinit { slots.deallocate() }

  func push(_ value: Int) -> Bool {
    let end = tail.load(ordering: .relaxed)
    guard end - head.load(ordering: .acquiring) < 2 else { return false }
    if isBroken { tail.store(end + 1, ordering: .releasing) }
    slots[end % 2] = value
    if !isBroken { tail.store(end + 1, ordering: .releasing) }
    return true
  }

  func pop() -> Int? {
    let start = head.load(ordering: .relaxed)
    guard start != tail.load(ordering: .acquiring) else { return nil }
    defer { head.store(start + 1, ordering: .releasing) }
    return slots[start % 2]
  }
}

func runRing(isBroken: Bool) {
  let ring = Ring(isBroken: isBroken)
  together(
    { for value in 1...4 { while !ring.push(value) {} } },
    {
      var values: [Int] = []
      while values.count < 4 { if let value = ring.pop() { values.append(value) } }
      #expect(values == [1, 2, 3, 4])
    })
}

func runMailboxInC(isBroken: Bool) {
  nonisolated(unsafe) let mailbox = mailbox_make(isBroken)
  defer { mailbox_free(mailbox) }
  let sum = Atomic<Int32>(0)
  together(
    { mailbox_post(mailbox, 1) }, { mailbox_post(mailbox, 2) },
    { sum.add(mailbox_drain(mailbox), ordering: .relaxed) })
  let total = sum.load(ordering: .relaxed) + mailbox_drain(mailbox)
  #expect(total == 3)
}

func runCapturedTotal(isBroken: Bool) {
  nonisolated(unsafe) var total = 0
  let lock = Mutex(())
  DispatchQueue.concurrentPerform(iterations: 3) { _ in
    if isBroken { total += 1 } else { lock.withLock { _ in total += 1 } }
  }
  #expect(total == 3)
}

private final class Settings: @unchecked Sendable {
  var volume = 0
  var brightness = 0
}

@inline(never)
private func raise(_ path: ReferenceWritableKeyPath<Settings, Int>, of settings: Settings) {
  let old = settings[keyPath: path]
  settings[keyPath: path] = old + 1
}

func runKeyPath(isBroken: Bool) {
  let settings = Settings()
  together(
    { raise(\.volume, of: settings) }, { raise(isBroken ? \.volume : \.brightness, of: settings) })
  #expect(settings.volume + settings.brightness == 2)
}

/// Two chunks meet in the middle of a word. The broken first one is a byte too long.
func runOverlappingChunks(isBroken: Bool) {
  nonisolated(unsafe) let bytes = UnsafeMutablePointer<UInt8>.allocate(capacity: 8)
  defer { bytes.deallocate() }
  together(
    { for index in 0..<(isBroken ? 4 : 3) { bytes[index] = 1 } },
    { for index in 3..<8 { bytes[index] = 2 } })
  #expect(bytes[0] == 1 && bytes[7] == 2)
}
