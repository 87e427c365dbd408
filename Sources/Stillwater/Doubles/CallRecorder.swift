import Foundation

/// The calls that a spy has had, and the checks on them. Each kind of spy is one of these.
///
/// Several arguments are a tuple, and none are `Void`.
public class CallRecorder<Arguments> {
  /// Guards this and its subclass. A `Mutex` could not hold arguments that are not `Sendable`.
  final let lock: NSLock = NSLock()
  private let givenName: String?
  final let origin: SourceLine
  // Every call of a spy touches these, so they skip the exclusivity checks of a debug build.
  @exclusivity(unchecked) private var recorded: [Arguments] = []
  @exclusivity(unchecked) private var tickets: [Int] = []

  init(name: String?, origin: SourceLine) {
    givenName = name
    self.origin = origin
  }

  /// The arguments of each call, oldest first.
  public final var calls: [Arguments] {
    lock.withLock { recorded }
  }

  /// How many calls there have been.
  public final var callCount: Int {
    lock.withLock { tickets.count }
  }

  /// Forgets the calls so far. The spy goes on answering as it did.
  public func reset() {
    // The arguments are released after the lock is, since a deinit may call the spy.
    _ = lock.withLock { () -> [Arguments] in
      defer { (recorded, tickets) = ([], []) }
      return recorded
    }
  }

  /// How reports name the spy.
  final var name: String {
    givenName ?? "spy@\(origin)"
  }

  /// Each call, with its place among the calls of all spies.
  final var ticketedCalls: [(ticket: Int, arguments: Arguments)] {
    lock.withLock { Array(zip(tickets, recorded)) }
  }

  /// Call it with the lock held.
  final func record(_ arguments: Arguments) {
    recorded.append(arguments)
    tickets.append(takeTicket())
  }

  /// A call as it would be written, such as `save("a")`.
  final func describeCall(_ arguments: Arguments) -> String {
    name + describe(arguments: arguments)
  }

  /// Call it without the lock, since describing an argument runs the user's code.
  final func traceCall(_ arguments: Arguments) {
    guard let run: Run = Run.current, run.wantsTrace else { return }
    run.note("called \(describeCall(arguments))")
  }

  /// Sets a property that the lock guards, and releases its old value outside the lock.
  final func replace<Value>(with value: Value, using exchange: (inout Value) -> Void) {
    var value: Value = value
    lock.withLock { exchange(&value) }
  }
}
