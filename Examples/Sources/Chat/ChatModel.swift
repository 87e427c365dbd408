import Foundation

#if canImport(FoundationNetworking)
  import FoundationNetworking
#endif

/// What the conversation screen shows.
@MainActor package final class ChatModel {
  package enum Delivery: Sendable {
    case sending, sent, failed
  }

  package private(set) var history: [Message] = []
  package private(set) var deliveries: [Int: Delivery] = [:]
  package private(set) var isSignedOut: Bool = false

  private let client: Client
  private let outbox: Outbox
  private var worker: Task<Void, Never>?
  private var waiters: [CheckedContinuation<Void, Never>] = []

  package init(server: URL, session: URLSession, keychain: Keychain, bug: PlantedBug? = nil) {
    let transport = Transport(server: server, session: session, traffic: Traffic(bug: bug))
    let tokens = TokenStore(keychain: keychain, transport: transport, bug: bug)
    client = Client(transport: transport, tokens: tokens)
    outbox = Outbox(client: client, bug: bug)
  }

  package var trafficSummary: String { client.transport.traffic.summary }

  package func appear() {
    worker = Task(name: "outbox") { await outbox.work { await self.show($0) } }
  }

  package func disappear() async {
    await outbox.close()
    await worker?.value
  }

  package func reload() async {
    do {
      history = try await client.history()
    } catch {
      show(error)
    }
  }

  package func send(_ text: String) async {
    let message = Message(id: deliveries.count + 1, text: text)
    deliveries[message.id] = .sending
    await outbox.enqueue(message)
  }

  /// Returns when no message is on its way.
  package func finishSending() async {
    while deliveries.values.contains(.sending) {
      await withCheckedContinuation { waiters.append($0) }
    }
  }

  private func show(_ receipt: Outbox.Receipt) {
    deliveries[receipt.message.id] = receipt.error == nil ? .sent : .failed
    if let error = receipt.error { show(error) }
    while let waiter = waiters.popLast() { waiter.resume() }
  }

  private func show(_ error: any Error) {
    if error as? ChatError == .signedOut { isSignedOut = true }
  }
}
