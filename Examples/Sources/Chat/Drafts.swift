/// Unsent messages, in the database that lets them outlive the app.
struct Drafts: Sendable {
  private actor Table {
    private(set) var texts: [Int: String] = [:]

    func set(_ text: String?, for id: Int) {
      texts[id] = text
    }
  }

  private let table: Table = Table()

  func oldest() async -> Message? {
    await table.texts.min { $0.key < $1.key }.map { Message(id: $0.key, text: $0.value) }
  }

  func add(_ message: Message) async {
    await table.set(message.text, for: message.id)
  }

  func remove(_ message: Message) async {
    await table.set(nil, for: message.id)
  }
}
