import CInterpose
import StillwaterKernel
import StillwaterSearch

/// What a model tells the search when one agent does something that another can act on.
@available(Stillwater 1, *)
struct Signals {
  private static let waitLists: StableID = StableID("wait list")

  private let run: Run

  init(in run: Run) {
    self.run = run
  }

  /// The point after work is made ready or given a time: a new task, a block, a timer, a resume, a
  /// signal or a cancel.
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
  /// The trail must be told when such an object is made.
  func send(through object: UnsafeRawPointer) {
    run.record(.signal(address: UInt(bitPattern: object)))
  }

  func receive(through object: UnsafeRawPointer) {
    run.record(.notice(address: UInt(bitPattern: object)))
    noteEffect()
  }

  /// The same for a wait of our own, which no object of the user's stands for.
  func send(through list: WaitList) {
    run.record(.send(channel(of: list)))
  }

  func receive(through list: WaitList) {
    run.record(.receive(channel(of: list)))
    noteEffect()
  }

  private func channel(of list: WaitList) -> StableID {
    Self.waitLists.followed(by: Int(list.id))
  }
}
