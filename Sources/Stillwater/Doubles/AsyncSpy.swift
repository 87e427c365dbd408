import StillwaterRuntime

/// An async function that records its calls, each of which waits until the test answers it.
///
/// Take each call with `nextCall()`, look at the state in between, and answer in any order. Or stub
/// the spy, so that it answers by itself. A call whose task is cancelled throws `CancellationError`.
@available(Stillwater 1, *)
public final class AsyncSpy<Arguments: Sendable, Output: Sendable>: CallRecorder<Arguments>,
  @unchecked Sendable
{
  private struct Stub {
    let delay: Duration
    let answer: @Sendable (Arguments) async throws -> Output
  }

  /// How long a call outside a simulation waits for its answer, before it fails the test.
  package var patience: Duration = .seconds(60)

  /// Calls that `nextCall()` has yet to return.
  private let unclaimed: Mailbox<Call> = Mailbox()
  private var stub: Stub?
  /// Calls that wait for the test's answer, by ticket.
  private var pending: [Int: Call] = [:]
  private var cancelled: [Arguments] = []
  /// The run that has been told to ask this spy why it is stuck.
  private var informed: TimelineLink?

  /// Makes a spy whose calls wait for the test. A `name` stands for it in failures and traces.
  public init(
    _ name: String? = nil,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    super.init(name: name, origin: SourceLine(fileID: fileID, filePath: filePath, line: line))
  }

  /// The arguments of each call that ended because its task was cancelled.
  public var cancelledCalls: [Arguments] {
    locked { cancelled }
  }

  /// How many calls are waiting for the test's answer.
  public var pendingCount: Int {
    locked { pending.count }
  }

  /// Records a call, and suspends until it is answered or its task is cancelled.
  public nonisolated(nonsending) func callAsFunction(_ arguments: Arguments) async throws -> Output
  {
    owner.noteUse()
    let stub: Stub? = locked { () -> Stub? in
      record(arguments)
      return self.stub
    }
    traceCall(arguments)
    guard let stub else { return try await waitForAnswer(to: arguments) }
    do {
      try await pause(for: stub.delay)
      return try await stub.answer(arguments)
    } catch let error as CancellationError where Task.isCancelled {
      recordCancellation(of: arguments)
      throw error
    }
  }

  /// Records a call that has no arguments, and suspends until it is answered or cancelled.
  public nonisolated(nonsending) func callAsFunction() async throws -> Output
  where Arguments == Void {
    try await self(())
  }

  /// Returns the oldest call that it has not returned before, and waits for one if need be.
  ///
  /// Calls that a stub answers are left out. If none comes within `timeout`, this fails the test and
  /// throws. The default is an hour in a simulation, and ten seconds outside one.
  public func nextCall(
    timeout: Duration? = nil, isolation: isolated (any Actor)? = #isolation,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) async throws -> Call {
    owner.noteUse()
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let timeout: Duration = timeout ?? (Timeline.current == nil ? .seconds(10) : .seconds(3_600))
    guard isValid(timeout: timeout, at: location) else { throw WaitFailure(location: location) }
    let caller: Blame = .callerSince(.current)
    if let call: Call = await unclaimed.take(within: timeout) { return call }
    try Task.checkCancellation()
    reportFailure(.assertion, explainMissingCall(after: timeout), at: location, blaming: caller)
    throw WaitFailure(location: location)
  }

  /// Forgets the calls so far, and their cancellations. Calls that wait for an answer still do.
  public override func reset() {
    super.reset()
    replace(with: []) { (new: inout [Arguments]) in swap(&cancelled, &new) }
    unclaimed.removeAll { (call: Call) in !call.isPending }
  }

  /// From now on, answers each call by calling `answer`, which may be the real function.
  ///
  /// A `delay` of zero or less takes no time, but the call still suspends.
  public func stub(
    after delay: Duration = .zero,
    calling answer: @escaping @Sendable (Arguments) async throws -> Output
  ) {
    replace(with: Stub(delay: delay, answer: answer)) { (new: inout Stub?) in swap(&stub, &new) }
  }

  /// From now on, leaves each call for the test to answer.
  public func removeStub() {
    replace(with: nil) { (new: inout Stub?) in swap(&stub, &new) }
  }

  private func waitForAnswer(
    to arguments: Arguments, isolation: isolated (any Actor)? = #isolation
  ) async throws -> Output {
    let ticket: Int = takeTicket()
    let call: Call = Call(arguments: arguments, owner: owner, describe: describeForCall) {
      [weak self] (wasCancelled: Bool) in
      _ = self?.locked { self?.pending.removeValue(forKey: ticket) }
      if wasCancelled { self?.recordCancellation(of: arguments) }
    }
    locked { pending[ticket] = call }
    informRun()
    // A call that is cancelled already must look so from the moment that the test can see it.
    if Task.isCancelled { call.cancel() }
    unclaimed.put(call)

    let limit: ScheduledWork? = Timeline.current == nil ? giveUpLater(on: call) : nil
    defer { limit?.cancel() }
    return try await call.answer()
  }

  /// Does not hold on to the spy, which holds its calls.
  private var describeForCall: @Sendable (Arguments) -> String {
    { [name] (arguments: Arguments) in name + describe(arguments: arguments) }
  }

  private func recordCancellation(of arguments: Arguments) {
    locked { cancelled.append(arguments) }
    trace("cancelled \(describeCall(arguments))")
  }

  /// Outside a simulation nothing sees a deadlock, so a forgotten call would hang the test.
  private func giveUpLater(on call: Call) -> ScheduledWork {
    scheduleInRealTime(after: patience) { [self] in
      guard call.isPending else { return }
      let message: String = """
        \(describeCall(call.arguments)) was not answered within \(format(patience)). \(Self.advice)
        """
      // If the test has ended, its code is better left suspended than run during another test.
      if FailureRouter.deliver(.assertion, message, at: origin, blaming: .owner(owner)) {
        call.abandon(WaitFailure(location: origin))
      }
    }
  }

  private func informRun() {
    guard let timeline: Timeline = Timeline.current else { return }
    let isNews: Bool = locked { () -> Bool in
      defer { informed = timeline.link }
      return informed !== timeline.link
    }
    if isNews { timeline.explainStall(explainPendingCalls) }
  }

  private func explainPendingCalls() -> String? {
    let pending: [Int: Call] = locked { self.pending }
    guard !pending.isEmpty else { return nil }
    let calls: [Arguments] = pending.sorted { $0.key < $1.key }.map(\.value.arguments)
    return """
      \(counted(calls.count, "call")) of the AsyncSpy made at \(origin) \
      \(calls.count == 1 ? "was" : "were") never answered:
      \(numberedList(calls, text: describeCall))
      \(Self.advice)
      """
  }

  private func explainMissingCall(after timeout: Duration) -> String {
    var message: String = "Expected a call of \(name) within \(format(timeout)), but none came."
    if locked({ stub != nil }) {
      message += " The spy is stubbed, so it answers its calls itself: call `removeStub()` first."
    }
    let calls: [Arguments] = self.calls
    guard !calls.isEmpty else { return message }
    return "\(message) Its calls so far:\n\(numberedList(calls, text: describeCall))"
  }

  private static var advice: String {
    "Answer a call with `try await spy.nextCall().resume(returning:)`, or stub the spy."
  }
}
