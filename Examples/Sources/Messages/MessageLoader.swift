import StillwaterDispatch

/// Fetches messages on one queue, and calls back on another.
public struct MessageLoader: Sendable {
  private let background: any Dispatching
  private let main: any Dispatching
  private let fetch: @Sendable () -> [String]

  /// An app leaves the queues out. A test passes its own.
  public init(
    background: any Dispatching = AsyncQueue.background, main: any Dispatching = AsyncQueue.main,
    fetch: @escaping @Sendable () -> [String]
  ) {
    self.background = background
    self.main = main
    self.fetch = fetch
  }

  /// Calls `completion` with the messages, on the main queue.
  public func load(completion: @escaping @Sendable ([String]) -> Void) {
    background.dispatch {
      let messages: [String] = fetch()
      main.dispatch { completion(messages) }
    }
  }
}
