import StillwaterKernel

/// A timer that a host's code has set. What it starts is that host's, and a crash ends it unseen.
final class HostedTimer: VirtualTimer {
  private let timer: any VirtualTimer
  private let boot: Boot
  private unowned(unsafe) let scheduler: Scheduler

  init(_ timer: any VirtualTimer, of boot: Boot, in scheduler: Scheduler) {
    (self.timer, self.boot, self.scheduler) = (timer, boot, scheduler)
  }

  var isLive: Bool { !boot.hasCrashed && timer.isLive }
  var isExact: Bool { timer.isExact }

  func fire(inPlace: Bool) {
    scheduler.acting(for: boot) { timer.fire(inPlace: inPlace) }
  }

  func discard() {
    guard !boot.hasCrashed else { return boot.remains.append(timer) }
    scheduler.acting(for: boot, timer.discard)
  }
}
