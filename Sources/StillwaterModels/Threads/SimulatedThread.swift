import CInterpose
import Foundation
import StillwaterKernel
import StillwaterRuntime

/// A thread that the user has started. It is a real one, so that its identity and its thread-local
/// values are.
final class SimulatedThread: ThreadWork, Reportable {
  /// The thread also runs the scheduler, whenever it parks.
  private static let leastStackSize: Int = 2 << 20

  /// The step ends in this key's destructor. That comes after `pthread_exit` too, and after the
  /// destructors of the user's own keys, which so run on the timeline.
  private static let endKey: pthread_key_t = {
    var key = pthread_key_t()
    pthread_key_create(&key) { $0.map(SimulatedThread.destroyKey) }
    return key
  }()

  let place: Place
  private(set) var handle: UInt = 0
  private(set) var isJoinable: Bool = false
  private(set) lazy var joiners: WaitList = run.makeWaitList(
    named: .computed { [title] in "\(title) to end" })

  private let request: StillwaterThreadRequest
  private let title: String
  private let run: RunHandle
  private let own: OwnThread
  private var result: UnsafeMutableRawPointer?
  private var hasSeenOtherKeysGo: Bool = false

  init(_ request: StillwaterThreadRequest, named title: String, origin: Place, in run: RunHandle) {
    (self.request, self.title) = (request, title)
    place = origin
    (self.run, own) = (run, OwnThread(in: run))
  }

  var name: String? { title }

  func who(numbered number: Int) -> Name? { Name(text: title, instance: number) }

  /// Makes the real thread and its agent. Returns what `pthread_create` does.
  func create(_ thread: UnsafeMutablePointer<pthread_t>) -> Int32 {
    var attributes = pthread_attr_t()
    if let given = request.attributes {
      attributes = given.load(as: pthread_attr_t.self)
    } else {
      pthread_attr_init(&attributes)
    }
    var (stack, size): (UnsafeMutableRawPointer?, Int) = (nil, 0)
    pthread_attr_getstack(&attributes, &stack, &size)
    var detachState: Int32 = 0
    pthread_attr_getdetachstate(&attributes, &detachState)
    isJoinable = detachState == PTHREAD_CREATE_JOINABLE
    let hasOwnStack = Int(bitPattern: stack) &+ size != 0
    if !hasOwnStack && (1..<Self.leastStackSize).contains(size) {
      pthread_attr_setstacksize(&attributes, Self.leastStackSize)
    }
    let reference = Unmanaged.passRetained(self)
    let result = pthread_create(
      thread, &attributes, { $0.flatMap(SimulatedThread.main) }, reference.toOpaque())
    guard result == 0 else {
      reference.release()
      return result
    }
    handle = UnsafeRawPointer(thread).load(as: UInt.self)
    joiners.holder = own.post(self)
    return 0
  }

  /// Runs on the thread itself, and returns with capture on, for the user's function.
  func perform() {
    _ = own.awaitFirstPick()
  }

  private static func at(_ address: UnsafeMutableRawPointer) -> Unmanaged<SimulatedThread> {
    .fromOpaque(address)
  }

  private static func main(_ address: UnsafeMutableRawPointer) -> UnsafeMutableRawPointer? {
    at(address).takeUnretainedValue().own.attach()
    pthread_setspecific(endKey, address)
    _ = stillwater_call_abandonable(
      { address in
        let request = SimulatedThread.begin(address)
        let result = request.start(request.context)
        SimulatedThread.at(address).takeUnretainedValue().result = result
      }, address)
    return at(address).takeUnretainedValue().result
  }

  /// Has a frame of its own, so that one which may be dropped holds no reference to the run.
  @inline(never)
  private static func begin(_ address: UnsafeMutableRawPointer) -> StillwaterThreadRequest {
    let thread = at(address).takeUnretainedValue()
    thread.perform()
    return thread.request
  }

  private static func destroyKey(_ address: UnsafeMutableRawPointer) {
    let thread = at(address).takeUnretainedValue()
    let wasAbandoned = stillwater_current_run() == nil
    guard wasAbandoned || thread.hasSeenOtherKeysGo else {
      thread.hasSeenOtherKeysGo = true
      pthread_setspecific(endKey, address)
      return
    }
    if wasAbandoned {
      thread.own.leave()
    } else {
      thread.own.end { thread.run.model(ThreadModel.self).noteEnd(of: thread) }
    }
    at(address).release()
  }
}
