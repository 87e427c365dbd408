import Foundation
import StillwaterCore
import StillwaterRuntime
import Synchronization

/// One test that the test program has asked this worker for, and the worker's way to answer.
package final class Errand: Supervisor {
  private struct State {
    var ending: Ending = .done
    var isCancelled: Bool = false
    var isDropped: Bool = false
    var mayShare: Bool = true
    var isOver: Bool = false
    var spoilsProcess: Bool = false
    var onCancel: (@Sendable () -> Void)?
    var waiter: UnsafeContinuation<Request?, Never>?
  }

  package let key: CaseKey
  package let tokenToConfirm: String?
  /// Set if the errand is the command's.
  package let orders: Orders?
  package let replacesProcess: Bool = true
  private let service: WorkerService
  private let state: Mutex<State> = Mutex(State())
  private let hasAskedForLeg: Atomic<Bool> = Atomic(false)

  init(_ key: CaseKey, confirming token: String?, orders: Orders?, in service: WorkerService) {
    (self.key, tokenToConfirm, self.orders, self.service) = (key, token, orders, service)
  }

  /// Call it as the test begins. Unless it `mayShare`, no other worker joins its search.
  package func begin(mayShare: Bool = true) {
    state.withLock { $0.mayShare = mayShare }
    service.beginMeasuring()
    service.send(.began)
  }

  /// Returns false if the test has ended, so that nobody is left to tell.
  @discardableResult
  package func record(_ record: Record) -> Bool {
    guard !state.withLock({ $0.isOver }) else { return false }
    service.send(.record(record))
    return true
  }

  /// Does nothing unless the command is waiting for a summary.
  package func summarize(_ make: (Orders) -> SearchSummary) {
    if let orders, tokenToConfirm == nil { service.send(.summary(make(orders))) }
  }

  /// Sets what the errand will end with.
  package func conclude(_ ending: Ending) {
    state.withLock { $0.ending = ending }
  }

  /// The test has left something that the next must not meet.
  package func spoilProcess() {
    state.withLock { $0.spoilsProcess = true }
  }

  /// Has `cancel` called if the test program cancels the test, or has done so.
  package func whenCancelled(_ cancel: @escaping @Sendable () -> Void) {
    let isCancelled = state.withLock { state in
      state.onCancel = cancel
      return state.isCancelled
    }
    if isCancelled { cancel() }
  }

  package func end() {
    let (ending, isSpoiled) = state.withLock { state in
      (state.isOver, state.onCancel) = (true, nil)
      return (state.ending, state.spoilsProcess)
    }
    let couldRun = if case .cannotRun = ending { false } else { true }
    fflush(nil)
    service.send(.ended(ending, isWornOut: isSpoiled || !couldRun || service.hasGrown))
  }

  /// The runtime's backtrace would only repeat the record, and takes seconds.
  package func crash(with record: Record) -> Never {
    service.send(.crashed(record))
    _exit(EXIT_FAILURE)
  }

  // MARK: - Supervisor

  package func nextLeg(_ request: LegDealer.Request) async -> LegDealer.Answer {
    let hasHadLeg = hasAskedForLeg.exchange(true, ordering: .relaxed)
    let question = Reply.wantsLeg(request, isWornOut: hasHadLeg && service.hasGrown)
    guard case .leg(let answer) = await ask(question) else { return .leave }
    return answer
  }

  package func offerToShare() {
    if state.withLock({ $0.mayShare }) { service.send(.offersToShare) }
  }

  package func reportFailure(confirming token: String?) async -> Ruling {
    if case .ruling(let ruling) = await ask(.failed(confirming: token)) { return ruling }
    return state.withLock { $0.isDropped } ? .drop : .report
  }

  /// Returns `nil` if the errand is cancelled first.
  private func ask(_ question: Reply) async -> Request? {
    await withUnsafeContinuation { waiter in
      let isWaiting = state.withLock { state in
        if !state.isCancelled { state.waiter = waiter }
        return !state.isCancelled
      }
      if isWaiting { service.send(question) } else { waiter.resume(returning: nil) }
    }
  }

  /// Takes what the test program says while the errand lasts.
  func receive(_ request: Request) {
    let (waiter, cancel, answer) = state.withLock { state in
      if case .ruling(.drop) = request { (state.isDropped, state.isCancelled) = (true, true) }
      if case .cancel = request { state.isCancelled = true }
      return state.isCancelled
        ? (state.waiter.take(), state.onCancel.take(), nil)
        : (state.waiter.take(), nil, Optional(request))
    }
    cancel?()
    waiter?.resume(returning: answer)
  }
}
