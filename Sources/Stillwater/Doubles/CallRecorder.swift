import Synchronization

/// The calls that a spy has had, and the checks on them. Each kind of spy is one of these.
///
/// Several arguments are a tuple, and none are `Void`.
@available(Stillwater 1, *)
public class CallRecorder<Arguments> {
  /// Guards this and its subclass, whose values need not be `Sendable`.
  private let mutex: Mutex<Void> = Mutex(())
  final let origin: SourceLine
  final let owner: TestOwner = TestOwner()
  private let givenName: String?

  // In a debug build, a generic array's `append` and the exclusivity checks would add half to the
  // cost of a call. So the calls are kept in two plain buffers.
  @exclusivity(unchecked) private var recorded: UnsafeMutablePointer<Arguments>
  @exclusivity(unchecked) private var tickets: UnsafeMutablePointer<Int>
  @exclusivity(unchecked) private var count: Int = 0
  @exclusivity(unchecked) private var capacity: Int = 4

  init(name: String?, origin: SourceLine) {
    givenName = name
    self.origin = origin
    recorded = .allocate(capacity: capacity)
    tickets = .allocate(capacity: capacity)
  }

  deinit {
    recorded.deinitialize(count: count)
    recorded.deallocate()
    tickets.deallocate()
  }

  /// The arguments of each call, oldest first.
  public final var calls: [Arguments] {
    locked { Array(UnsafeBufferPointer(start: recorded, count: count)) }
  }

  /// How many calls there have been.
  public final var callCount: Int {
    locked { count }
  }

  /// Forgets the calls so far. The spy goes on answering as it did.
  public func reset() {
    // A copy outlives the lock, since the deinit of an argument may call the spy.
    _ = locked { () -> [Arguments] in
      let copy: [Arguments] = Array(UnsafeBufferPointer(start: recorded, count: count))
      recorded.deinitialize(count: count)
      count = 0
      return copy
    }
  }

  /// How reports name the spy.
  final var name: String {
    givenName ?? "spy@\(origin)"
  }

  /// Each call, with its place among the calls of all spies.
  final var ticketedCalls: [(ticket: Int, arguments: Arguments)] {
    locked { (0..<count).map { (index: Int) in (tickets[index], recorded[index]) } }
  }

  /// Call it with the lock held.
  final func record(_ arguments: Arguments) {
    if count == capacity { grow() }
    (recorded + count).initialize(to: arguments)
    tickets[count] = takeTicket()
    count += 1
  }

  /// A call as it would be written, such as `save("a")`.
  final func describeCall(_ arguments: Arguments) -> String {
    name + describe(arguments: arguments)
  }

  /// Call it without the lock, since describing an argument runs the user's code.
  final func traceCall(_ arguments: Arguments) {
    trace("called \(describeCall(arguments))")
  }

  /// Sets a property that the lock guards, and releases its old value outside the lock.
  final func replace<Value>(with value: Value, using exchange: (inout Value) -> Void) {
    var value: Value = value
    locked { exchange(&value) }
  }

  /// `withLock` would take only values that are safe to send.
  final func locked<Result>(_ body: () -> Result) -> Result {
    lock()
    defer { unlock() }
    return body()
  }

  // Methods, because a debug build retains `self` each time that a subclass reads a property here.
  final func lock() {
    mutex._unsafeLock()
  }

  final func unlock() {
    mutex._unsafeUnlock()
  }

  private func grow() {
    capacity *= 2
    recorded = moved(recorded)
    tickets = moved(tickets)
  }

  private func moved<Element>(_ old: UnsafeMutablePointer<Element>) -> UnsafeMutablePointer<Element>
  {
    let new: UnsafeMutablePointer<Element> = .allocate(capacity: capacity)
    new.moveInitialize(from: old, count: count)
    old.deallocate()
    return new
  }
}
