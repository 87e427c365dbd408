/// Writes lines from a task of its own, which it starts when the first one comes.
package actor Logger {
  package static let shared: Logger = Logger()

  package private(set) var written: [String] = []
  private var inbox: AsyncStream<String>.Continuation?

  package func log(_ line: String) {
    if inbox == nil {
      let (lines, inbox) = AsyncStream<String>.makeStream()
      self.inbox = inbox
      Task { for await line in lines { written.append(line) } }
    }
    inbox?.yield(line)
  }
}
