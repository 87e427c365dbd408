import Dispatch
import Testing

// Bugs at atomics and in raw memory, which only an instrumented build can find. Each passes in its plain order, and
// has a twin that is correct.

func together(_ parts: @Sendable () -> Void...) {
  DispatchQueue.concurrentPerform(iterations: parts.count) { parts[$0]() }
}

@Suite struct Broken {
  @Test func stack() { runStack(isBroken: true) }
  @Test func ring() { runRing(isBroken: true) }
  @Test func sequenceLock() { runSequenceLock(isBroken: true) }
  @Test func spinLock() { runSpinLock(isBroken: true) }
  @Test func gate() { runGate(isBroken: true) }
  @Test func referenceCount() { runReferenceCount(isBroken: true) }
  @Test func mailboxInC() { runMailboxInC(isBroken: true) }
  @Test func capturedTotal() { runCapturedTotal(isBroken: true) }
  @Test func keyPath() { runKeyPath(isBroken: true) }
  @Test func overlappingChunks() { runOverlappingChunks(isBroken: true) }
}

@Suite struct Twin {
  @Test func stack() { runStack(isBroken: false) }
  @Test func ring() { runRing(isBroken: false) }
  @Test func sequenceLock() { runSequenceLock(isBroken: false) }
  @Test func spinLock() { runSpinLock(isBroken: false) }
  @Test func gate() { runGate(isBroken: false) }
  @Test func referenceCount() { runReferenceCount(isBroken: false) }
  @Test func mailboxInC() { runMailboxInC(isBroken: false) }
  @Test func capturedTotal() { runCapturedTotal(isBroken: false) }
  @Test func keyPath() { runKeyPath(isBroken: false) }
  @Test func overlappingChunks() { runOverlappingChunks(isBroken: false) }
}
