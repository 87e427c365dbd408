#if INTERPOSED
  import CEventFiles
  import Foundation
  import TestSupport
  import Testing

  /// Calls on descriptors that have one possible result, however the bytes are delayed or split.
  struct SocketScenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let expected: String
    let run: @Sendable () -> [String]

    init(_ name: String, _ expected: String, _ run: @escaping @Sendable () -> [String]) {
      (testDescription, self.expected, self.run) = (name, expected, run)
    }

    func result() async -> String {
      await withCheckedContinuation { done in
        Thread.detachNewThread { done.resume(returning: run().joined(separator: " ")) }
      }
    }
  }

  func withConnection(_ body: (Descriptor, Descriptor) -> [String]) -> [String] {
    let (client, server) = Descriptor.connection()
    defer { for end in [client, server] { end.close() } }
    return body(client, server)
  }

  /// The server's end is `body`'s to close.
  func withClient(_ body: (Descriptor, Descriptor) -> [String]) -> [String] {
    let (client, server) = Descriptor.connection()
    defer { client.close() }
    return body(client, server)
  }

  /// Runs `work` on a thread, and returns a function that waits for its result.
  func inBackground(_ work: @escaping @Sendable () -> String) -> () -> String {
    let result = Box("")
    let thread = startPthread {
      result.value = work()
      return 0
    }
    return {
      _ = join(thread)
      return result.value
    }
  }

  struct Epoll {
    let descriptor = Descriptor(epoll_create1(Int32(EPOLL_CLOEXEC)))

    @discardableResult
    func change(_ operation: Int32, _ target: Descriptor, _ events: UInt32 = 0, tag: UInt64 = 0)
      -> String
    {
      var event = epoll_event(events: events, data: epoll_data(u64: tag))
      return Descriptor.outcome(epoll_ctl(descriptor.number, operation, target.number, &event))
    }

    /// The tags of the events, in the order given.
    func wait(milliseconds: Int32 = -1, limit: Int = 8) -> [UInt64] {
      var events = [epoll_event](repeating: epoll_event(), count: limit)
      let count = epoll_wait(descriptor.number, &events, Int32(limit), milliseconds)
      return events.prefix(max(0, Int(count))).map(\.data.u64)
    }
  }
#endif
