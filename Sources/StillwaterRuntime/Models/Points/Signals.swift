import CInterpose
import StillwaterKernel
import StillwaterSearch

/// What a model tells the search when one agent does something that another can act on.
@available(Stillwater 1, *)
struct Signals {
  private let run: Run

  init(in run: Run) {
    self.run = run
  }

  /// The point after work is made ready: a new task, a block, a resume, a signal or a cancel.
  ///
  /// Call it last in a hook. Other agents may run, and free what the call was given.
  /// Making work ready is no effect, since it can be picked later. The scheduler notes a lane's order.
  func point(hasEffect: Bool = true) {
    guard run.seesPoints,
      run.scheduler.readyCount > 0 || run.interest.hasTrail || run.interest.asksStrategy,
      !stillwater_is_in_section()
    else { return }
    if run.scheduler.readyCount > 0 && run.scheduler.current != nil { run.hadRivals = true }
    noteEffect(isOrdered: hasEffect)
    if run.interest.asksStrategy { keepingErrno(run.points.arriveAfterSignal) }
  }

  /// Something that other agents can see, and that has no point of its own.
  func noteEffect(isOrdered: Bool = true) {
    guard run.interest.hasTrail else { return }
    run.record(.effect)
    run.noteUse(of: nil)
    if isOrdered { run.heartbeat.holdingOffWatchdog(run.scheduler.picker.noteEffect) }
    ThreadPoints.current?.pointee.beginEpoch()
  }

  /// What the caller has done comes before whatever follows a later `receive` of the same object.
  func send(through object: UnsafeRawPointer) {
    if run.interest.hasTrail { run.record(.send(channel(object))) }
  }

  func receive(through object: UnsafeRawPointer) {
    guard run.interest.hasTrail else { return }
    run.record(.receive(channel(object)))
    noteEffect()
  }

  private func channel(_ object: UnsafeRawPointer) -> StableID {
    StableID(bits: UInt64(UInt(bitPattern: object)))
  }
}
