import CInterpose
import Glibc
import StillwaterRuntime

/// Makes a read, a write or an accept out of attempts that never wait, as the file's mode asks.
struct BlockingCall {
  let file: OpenFile
  let isWrite: Bool
  /// It is set at the first wait, so that the timeout is for the whole call.
  var deadline: Int64?

  private var run: RunHandle { file.run }

  /// Returns `nil` if the call is to be made for real.
  mutating func transfer(_ message: Message) throws(Errno) -> Int? {
    var message = message
    let wantsAll = isWrite || (message.has(MSG_WAITALL) && !message.has(MSG_PEEK))
    while true {
      do {
        let count = try isWrite ? file.write(message) : file.read(message)
        message.advance(by: count)
        if count == 0 || !wantsAll || message.count == 0 { return message.progress }
      } catch .wouldBlock {
        guard !message.has(MSG_DONTWAIT), file.isBlocking else { break }
        if file.dependsOnOutside { return finishForReal(message) }
        guard wait(for: { [file, isWrite] in file.awaited(toWrite: isWrite) }) else { break }
      } catch {
        if message.progress > 0 { break }
        if error.code == EPIPE && !message.has(MSG_NOSIGNAL) {
          BrokenPipe.raise(writingTo: file.name, in: run)
        }
        throw error
      }
    }
    guard message.progress > 0 else { throw .wouldBlock }
    return message.progress
  }

  /// Calls `attempt` until it would not block.
  mutating func repeating(
    waitingFor what: @escaping () -> String, _ attempt: () throws(Errno) -> Int
  ) throws(Errno) -> Int {
    while true {
      do {
        return try attempt()
      } catch {
        guard error == .wouldBlock, file.isBlocking, wait(for: what) else { throw error }
      }
    }
  }

  /// Returns false at the file's timeout.
  mutating func wait(for what: @escaping () -> String, isReady: (() -> Bool)? = nil) -> Bool {
    let end = deadline ?? run.deadline(after: file.timeout(toWrite: isWrite))
    deadline = end
    let (file, asked): (OpenFile, Readiness) = (file, isWrite ? .output : .input)
    return run.model(DescriptorModel.self).waits.wait(
      for: what, holding: file, until: end,
      isReady: isReady ?? { !file.readiness(for: asked).isEmpty || file.dependsOnOutside })
  }

  private func finishForReal(_ message: Message) -> Int? {
    guard message.progress > 0 else { return nil }
    let (parts, count) = (message.parts, Int32(message.parts.count))
    let rest =
      isWrite ? writev(file.descriptor, parts, count) : readv(file.descriptor, parts, count)
    return message.progress + max(0, rest)
  }
}
