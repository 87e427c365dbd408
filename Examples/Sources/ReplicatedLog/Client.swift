import Foundation

/// Asks each node in turn, until the leader answers. Its calls block.
package struct Client: Sendable {
  /// No node has answered in time. An append may have taken effect all the same.
  package struct TimedOut: Error {}

  private static let roundLimit: Int = 4

  private let names: [String]

  package init(of names: [String]) {
    self.names = names
  }

  /// Each entry is one line, and differs from all the others.
  package func append(_ entry: String) throws {
    _ = try ask(Message(kind: .append, entries: [entry]))
  }

  package func read() throws -> [String] {
    try ask(Message(kind: .read))
  }

  private func ask(_ request: Message) throws -> [String] {
    // An answer to an earlier request goes to that one's port.
    let mailbox = Mailbox()
    for name in repeatElement(names, count: Self.roundLimit).joined() {
      mailbox.send(request, to: try Mailbox.address(of: name))
      if let answer = mailbox.receive(within: 150) { return answer.message.entries }
    }
    throw TimedOut()
  }
}
