import CInterpose
internal import CoreFoundation
import StillwaterKernel
import StillwaterRuntime

/// A `Timer` on a run loop. The clock only makes it due: it fires when its loop gets to it.
final class LoopTimer: LoopItem {
  /// The next firing, which a report names if it is left over.
  private final class Firing: VirtualTimer, Reportable {
    weak var timer: LoopTimer?

    init(of timer: LoopTimer) {
      self.timer = timer
    }

    var isLive: Bool { timer != nil }
    var name: String? { "a Timer" }
    var place: Place { timer?.origin ?? .unknown }

    func fire(inPlace: Bool) {
      guard let timer else { return }
      timer.loop.items.noteDeadline(of: timer)
      SystemRace(in: timer.run).fireTimer(
        self, isAlone: inPlace, forProcess: timer.belongsToProcess
      ) {
        self.timer?.loop.noteTimerIsDue()
      }
    }
  }

  let belongsToProcess: Bool
  let origin: Place = .queued(stillwater_calling_frames())
  private(set) var deadline: Int64 = VirtualClock.never
  private(set) var isFiring: Bool = false
  /// Whether its loop lists it among those whose deadline has come.
  var isRung: Bool = false
  private var firing: Firing?

  override init(_ address: UnsafeMutableRawPointer, on loop: SimulatedRunLoop, in run: RunHandle) {
    belongsToProcess = run.process.ownsCallersWork
    super.init(address, on: loop, in: run)
  }

  var isDue: Bool { deadline <= run.now && !isFiring }
  private var timer: CFRunLoopTimer { unsafeDowncast(object, to: CFRunLoopTimer.self) }

  /// Takes the real timer's fire date.
  func reschedule() {
    let seconds = CFRunLoopTimerGetNextFireDate(timer) - run.epoch.absoluteTime(of: 0)
    arm(at: max(run.now, VirtualClock.instant(seconds: seconds, after: 0)))
  }

  func fire() {
    let (due, interval) = (deadline, CFRunLoopTimerGetInterval(timer))
    isFiring = true
    run.asUserCode {
      Callouts.fire(timer)
      if interval == 0 { CFRunLoopTimerInvalidate(timer) }
    }
    isFiring = false
    // The function may have set a later date itself.
    guard !modes.isEmpty, deadline <= due else { return }
    let period = max(1_000, VirtualClock.instant(seconds: interval, after: 0))
    guard period != VirtualClock.never else { return arm(at: period) }
    // Firings that were missed are dropped.
    let next = due + ((run.now - due) / period + 1) * period
    CFRunLoopTimerSetNextFireDate(timer, run.epoch.absoluteTime(of: next))
    arm(at: next)
  }

  /// Puts the timer on the real main loop, for the rest of its wait.
  func handBackToMainLoop() {
    let rest = Double(deadline - run.now) / 1e9
    CFRunLoopTimerSetNextFireDate(timer, CFAbsoluteTimeGetCurrent() + rest)
    for mode in modes { CFRunLoopAddTimer(CFRunLoopGetMain(), timer, mode.string) }
    CFRunLoopWakeUp(CFRunLoopGetMain())
  }

  override func didLeaveLoop() {
    firing.take()?.timer = nil
  }

  private func arm(at instant: Int64) {
    firing.take()?.timer = nil
    deadline = instant
    guard instant <= VirtualClock.endOfTime else { return }
    let firing = Firing(of: self)
    self.firing = firing
    run.setTimer(firing, at: instant)
  }
}

extension VirtualClock {
  /// To the nearest microsecond, since a date is a `Double` that has little more.
  static func instant(seconds: Double, after start: Int64) -> Int64 {
    guard seconds < Double(endOfTime - start) / 1e9 else { return never }
    return start + Int64((max(0, seconds) * 1e6).rounded()) * 1_000
  }
}
