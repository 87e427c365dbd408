import Stillwater

/// Programs of thousands of steps, nearly all of which have nothing to do with the bug.
let longTaskPrograms: [Program] = [
  Program("last seat in a busy box office") { _, isFixed in
    let office = BoxOffice(reservesFirst: isFixed)
    await withTaskGroup { group in
      for moment in [90, 400] {
        group.addTask {
          for visit in 0..<500 {
            await office.browse()
            if visit == moment { await office.buy() }
          }
        }
      }
    }
    try require(await office.seats == 0, "the last seat was sold twice")
  },
  Program("edit during the last upload") { sim, isFixed in
    let document = await Document(comparesRevisions: isFixed)
    let typing = Task { @MainActor in
      for _ in 0..<400 {
        document.moveCursor()
        await Task.yield()
      }
      document.edit()
    }
    await document.edit()
    await document.upload()
    await typing.value
    await document.upload()
    try require(await document.isOnServer, "the last edit was never uploaded")
  },
  Program("message sent while reconnecting") { _, isFixed in
    let client = ChatClient(keepsLateMessages: isFixed)
    await withTaskGroup { group in
      group.addTask { await client.reconnect() }
      for _ in 0..<3 { group.addTask { for _ in 0..<200 { await client.noteTyping() } } }
      group.addTask {
        for _ in 0..<150 { await client.noteTyping() }
        await client.send("bye")
      }
    }
    try require(await client.delivered == ["hello", "bye"], "a message was dropped")
  },
]

private actor BoxOffice {
  private let reservesFirst: Bool
  private(set) var seats = 1
  private var visits = 0

  init(reservesFirst: Bool) { self.reservesFirst = reservesFirst }

  func browse() { visits += 1 }

  func buy() async {
    guard seats > 0 else { return }
    if reservesFirst { seats -= 1 }
    await Task.yield()
    if !reservesFirst { seats -= 1 }
  }
}

@MainActor private final class Document {
  private let comparesRevisions: Bool
  private var (revision, uploaded, cursor) = (0, 0, 0)
  private var isDirty = false

  init(comparesRevisions: Bool) { self.comparesRevisions = comparesRevisions }

  var isOnServer: Bool { uploaded == revision }

  func moveCursor() { cursor += 1 }

  func edit() { (revision, isDirty) = (revision + 1, true) }

  func upload() async {
    guard isDirty else { return }
    let sent = revision
    await Task.detached {}.value
    (uploaded, isDirty) = (sent, comparesRevisions && revision != sent)
  }
}

private actor ChatClient {
  private let keepsLateMessages: Bool
  private(set) var delivered: [String] = []
  private var outbox = ["hello"]
  private var isOnline = false
  private var typingCount = 0

  init(keepsLateMessages: Bool) { self.keepsLateMessages = keepsLateMessages }

  func noteTyping() { typingCount += 1 }

  func send(_ text: String) {
    if isOnline { delivered.append(text) } else { outbox.append(text) }
  }

  func reconnect() async {
    let batch = outbox
    await Task.yield()
    delivered += keepsLateMessages ? outbox : batch
    (outbox, isOnline) = ([], true)
  }
}
