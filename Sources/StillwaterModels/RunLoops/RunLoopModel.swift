import CInterpose
internal import CoreFoundation
import StillwaterRuntime

/// The run loops of a run: the main one, and that of each thread, task or block that asks for one.
///
/// Each stands behind a real loop, which is only its name: that never gets an item, and never runs.
final class RunLoopModel: Model {
  private let run: RunHandle
  /// Oldest first.
  private var loops: [SimulatedRunLoop] = []
  private var byOwner: [ThreadIdentity: SimulatedRunLoop] = [:]
  /// Tasks and blocks share our threads, so such a name means the loop that was last asked for there.
  private var byName: [Address: SimulatedRunLoop] = [:]

  init(run: RunHandle) {
    self.run = run
    run.process.handBacks.append(handBackProcessWork)
  }

  /// Each life of a host has its own.
  var main: SimulatedRunLoop {
    loops.first { $0.owner == .main && $0.boot === run.boot }
      ?? makeLoop(behind: CFRunLoopGetMain(), for: .main)
  }

  var neverRan: [Party] { loops.filter { $0.boot == nil }.flatMap(\.neverRan) }

  var stallAdvice: String? {
    guard loops.contains(where: { $0.owner != .main && !$0.neverRan.isEmpty }) else { return nil }
    return """
      A Timer fires, and a performed block runs, only while the run loop that has it is running and \
      awake. Nothing runs that of a queue's or a task's thread. Add it to `RunLoop.main`, or run the \
      loop.
      """
  }

  /// `nil` if the loop is that of a thread outside the run.
  subscript(name: UnsafeMutableRawPointer) -> SimulatedRunLoop? {
    byName[Address(name)] ?? (name == address(of: CFRunLoopGetMain()) ? main : nil)
  }

  var callersLoop: SimulatedRunLoop {
    let owner = ThreadIdentity(ofCallerIn: run)
    if owner == .main { return main }
    // Dropped frames may keep a thread's loop from being freed. A borrowed thread keeps its own.
    let thread = run.callingThread?.isLent == false ? run.callingThread : nil
    let ask = { _ = CFRunLoopGetCurrent() }
    stillwater_collect_descriptors(ask) { number in
      let leftover = Leftover(OpenDescriptor(number))
      thread?.lastActs.append { Leftovers.add(useless: leftover) }
    }
    let real: CFRunLoop = CFRunLoopGetCurrent()
    let loop = byOwner[owner] ?? makeLoop(behind: real, for: owner)
    (byOwner[owner], byName[Address(address(of: real))]) = (loop, loop)
    loop.real = address(of: real)
    return loop
  }

  func loop(holding item: UnsafeMutableRawPointer) -> SimulatedRunLoop? {
    loops.first { $0.items[item] != nil }
  }

  /// A thread has ended, and its loop has gone with it.
  func forgetLoop(of owner: ThreadIdentity) {
    guard let loop = byOwner.removeValue(forKey: owner) else { return }
    if loop.neverRan.isEmpty && !loop.items.hasTimers { loops.removeAll { $0 === loop } }
  }

  func dropPendingWork() {
    for loop in loops where loop.boot == nil { loop.items.removeAll() }
  }

  private func handBackProcessWork() {
    for loop in loops { loop.handBackProcessWork() }
  }

  private func makeLoop(behind real: CFRunLoop, for owner: ThreadIdentity) -> SimulatedRunLoop {
    let loop = SimulatedRunLoop(address(of: real), for: owner, in: run)
    loops.append(loop)
    return loop
  }
}
