import CInterpose
import Glibc
import StillwaterKernel
import StillwaterRuntime

/// A `timerfd`. The real one is set only when the run's clock has reached its deadline, so that the
/// kernel can tell any poll that it is ready.
final class TimerFile: OpenFile {
  private static let unset: StillwaterTimerSetting = StillwaterTimerSetting(
    deadline: VirtualClock.never, interval: 0)

  /// Its deadline is that of the first expiry that has not been read.
  private var setting: StillwaterTimerSetting = TimerFile.unset
  private var alarm: Alarm?

  override var needsTimeline: Bool { true }

  /// With the next deadline that is still to come.
  var currentSetting: StillwaterTimerSetting {
    let count = expiryCount
    guard count > 0 else { return setting }
    guard setting.interval > 0 else { return Self.unset }
    return StillwaterTimerSetting(
      deadline: VirtualClock.instant(count * setting.interval, after: setting.deadline),
      interval: setting.interval)
  }

  private var expiryCount: Int64 {
    let lateness = run.now - setting.deadline
    return lateness < 0 ? 0 : setting.interval > 0 ? lateness / setting.interval + 1 : 1
  }

  func set(_ new: StillwaterTimerSetting) {
    alarm.take()?.cancel()
    if expiryCount > 0 { stillwater_unset_timer(descriptor) }
    setting = new
    guard new.deadline <= VirtualClock.endOfTime else { return }
    let alarm = Alarm { [self] in expire() }
    self.alarm = alarm
    run.setTimer(alarm, at: new.deadline)
  }

  /// Takes over a timer that was set in real time. Its owner is woken, and so reads the run's clock.
  func takeOver() {
    let real = stillwater_unset_timer(descriptor)
    guard real.deadline != VirtualClock.never else { return }
    set(StillwaterTimerSetting(deadline: run.now, interval: real.interval))
  }

  /// Gives the timer back to the kernel. It expires at once, so that its owner wakes and sets it in real time.
  func handBack() {
    alarm.take()?.cancel()
    if setting.deadline != VirtualClock.never {
      stillwater_expire_timer(descriptor, setting.interval)
    }
  }

  override func read(_ message: Message) throws(Errno) -> Int {
    let size = try super.read(message)
    withUnsafeBytes(of: max(1, expiryCount), message.fill)
    set(currentSetting)
    return size
  }

  override func willClose() {
    alarm.take()?.cancel()
  }

  private func expire() {
    stillwater_expire_timer(descriptor, 0)
    var entry = pollfd(fd: descriptor, events: Int16(POLLIN), revents: 0)
    while poll(&entry, 1, -1) < 0 && errno == EINTR {}
    run.model(DescriptorModel.self).waits.review()
  }
}
