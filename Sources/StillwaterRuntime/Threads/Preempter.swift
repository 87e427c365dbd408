import CInterpose
import Foundation

/// Sends signals to threads that compute and make no captured call. It belongs to the watchdog.
///
/// A signal has an effect only if it finds its thread in a safe place, so they come in bursts. In a run
/// that goes on, `StallBreaker` looks at each. In one that the watchdog has ended, the step is dropped.
/// A thread that waits is left alone, since a signal could end its system call early.
@available(Stillwater 1, *)
struct Preempter {
  /// A step that the watchdog has given up on, and that may still be running.
  private struct Straggler {
    var gauge: ThreadGauge
    var signalCount: Int = 0
    var isBusy: Bool = true
  }

  private static let microsecondsBetweenSignals: Int = 200
  /// After this many have missed the tests' own code, a straggler is dropped inside a library too.
  private static let signalsInOwnCode: Int = 200

  private var stragglers: [Straggler] = []
  /// The beat that each thread's run was at, when the thread was last looked at.
  private var suspects: [Int32: (gauge: ThreadGauge, reading: Int)] = [:]

  mutating func addStraggler(_ thread: Int32) {
    if Capture.controlsDispatch { stragglers.append(Straggler(gauge: ThreadGauge(thread))) }
  }

  /// Lets `length` of real time pass. `batons` are those whose runs may be spinning.
  mutating func wait(milliseconds length: Int, suspecting batons: [Baton]) {
    guard !batons.isEmpty || stragglers.contains(where: \.isBusy) else {
      usleep(useconds_t(length * 1_000))
      for index in stragglers.indices {
        stragglers[index].isBusy = stragglers[index].gauge.hasComputed()
      }
      return stragglers.removeAll { $0.gauge.hasEnded }
    }
    for index in stragglers.indices { stragglers[index].isBusy = false }
    let end = ContinuousClock.now + .milliseconds(length)
    while .now < end {
      usleep(useconds_t(Self.microsecondsBetweenSignals))
      signalStragglers()
      for baton in batons { signalIfStalled(baton) }
    }
    suspects = [:]
  }

  private mutating func signalStragglers() {
    for index in stragglers.indices where stragglers[index].gauge.hasComputed() {
      stragglers[index].signalCount += 1
      stragglers[index].isBusy = true
      let straggler = stragglers[index]
      stillwater_preempt_thread(
        straggler.gauge.thread, straggler.signalCount > Self.signalsInOwnCode)
    }
  }

  private mutating func signalIfStalled(_ baton: Baton) {
    guard let run = baton.watchedRun.run, run.parking.hasParkedStep.load(ordering: .relaxed) else {
      return
    }
    let (thread, reading) = (baton.carrierThread, run.heartbeat.reading)
    guard suspects[thread]?.reading == reading, Heartbeat.phase(of: reading) == .userCode else {
      suspects[thread] = (ThreadGauge(thread), reading)
      return
    }
    if suspects[thread]?.gauge.hasComputed() == true { stillwater_preempt_thread(thread, false) }
  }
}
