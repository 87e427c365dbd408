import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// The thread of an event loop that a run has borrowed.
///
/// Its frames are the process's and are never dropped. It can be given back only while it is in the
/// `epoll_wait` at which it was borrowed.
final class LentThread: ThreadWork, Reportable {
  let poll: EventPoll
  private(set) var isBack: Bool = false

  private let number: Int
  private let own: OwnThread

  init(number: Int, in run: RunHandle) {
    self.number = number
    poll = EventPoll(named: "an epoll", in: run)
    own = OwnThread(in: run, isLent: true)
  }

  var name: String? { "shared event loop \(number)" }

  func post() { own.post(self) }

  /// Runs on the thread itself. It returns with capture on, unless the loan has ended already.
  func perform() {
    stillwater_set_lent(true)
    own.attach()
    if !own.awaitFirstPick() { giveBack() }
  }

  /// Performs the `epoll_wait` at which the thread may be given back.
  func rest(in wait: () -> StillwaterCallResult) -> StillwaterCallResult {
    if let result = own.rest(in: wait) { return result }
    giveBack()
    return STILLWATER_LOAN_ENDED
  }

  private func giveBack() {
    for case let timer as TimerFile in poll.members { timer.handBack() }
    stillwater_set_lent(false)
    isBack = true
    own.leave()
  }
}
