/// Sends messages one at a time, in the order that they were written.
actor Outbox {
  typealias Receipt = (message: Message, error: (any Error)?)

  private let drafts: Drafts = Drafts()
  private let client: Client
  private let bug: PlantedBug?
  private var sleeper: CheckedContinuation<Void, Never>?
  private var hasNews: Bool = false
  private var isClosed: Bool = false

  init(client: Client, bug: PlantedBug?) {
    self.client = client
    self.bug = bug
  }

  func enqueue(_ message: Message) async {
    await drafts.add(message)
    wake()
  }

  func close() {
    isClosed = true
    wake()
  }

  /// Returns when the outbox is closed.
  func work(reportingTo report: @Sendable (Receipt) async -> Void) async {
    while !isClosed {
      guard let message = await drafts.oldest() else {
        await sleep()
        continue
      }
      let receipt = await deliver(message)
      await drafts.remove(message)
      await report(receipt)
    }
  }

  private func deliver(_ message: Message) async -> Receipt {
    do {
      return (try await client.post(message), nil)
    } catch {
      return (message, error)
    }
  }

  private func sleep() async {
    if bug == .lostWakeUp {
      if !isClosed { await withCheckedContinuation { sleeper = $0 } }
    } else {
      // A message may have come while the worker was looking at the drafts.
      if !hasNews { await withCheckedContinuation { sleeper = $0 } }
      hasNews = false
    }
  }

  private func wake() {
    hasNews = true
    sleeper?.resume()
    sleeper = nil
  }
}
