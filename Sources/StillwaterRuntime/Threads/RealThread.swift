import Foundation

/// Starts threads of our own. Foundation's `Thread` would not say if the system refused.
package enum RealThread {
  private final class Start {
    let name: String
    let body: () -> Void

    init(name: String, body: @escaping () -> Void) {
      (self.name, self.body) = (name, body)
    }
  }

  private static let stackSize: Int = 8 << 20
  /// A thread that has just ended counts against the system's limits for a moment longer.
  private static let attempts: Int = 20

  /// Returns false if no thread could be made. Call it with capture paused.
  package static func start(named name: String, _ body: @escaping @Sendable () -> Void) -> Bool {
    var attributes = pthread_attr_t()
    pthread_attr_init(&attributes)
    defer { pthread_attr_destroy(&attributes) }
    pthread_attr_setstacksize(&attributes, stackSize)
    pthread_attr_setdetachstate(&attributes, Int32(PTHREAD_CREATE_DETACHED))
    let start = Unmanaged.passRetained(Start(name: name, body: body))
    #if canImport(Darwin)
      var thread: pthread_t?
    #else
      var thread = pthread_t()
    #endif
    for _ in 0..<attempts {
      if pthread_create(&thread, &attributes, { RealThread.main($0) }, start.toOpaque()) == 0 {
        return true
      }
      usleep(2_000)
    }
    start.release()
    return false
  }

  private static func main(_ address: UnsafeMutableRawPointer?) -> UnsafeMutableRawPointer? {
    guard let address else { return nil }
    let start = Unmanaged<Start>.fromOpaque(address).takeRetainedValue()
    Thread.current.name = start.name
    start.body()
    return nil
  }
}
