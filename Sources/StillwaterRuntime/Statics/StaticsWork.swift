import CInterpose

/// Tells the work that a static has started, which is meant to go on for ever, from a test's leftovers.
///
/// What an initializer starts is marked as it is made. A singleton may also start work later, on its
/// first use. That work is known by its code, which belongs to an object that a static keeps alive.
@available(Stillwater 1, *)
struct StaticsWork {
  /// Enough for a singleton and its parts, and few enough to look through after each run.
  private static let objectLimit: Int = 4_000
  /// Through the closures that wrap a task's, to what that has captured.
  private static let depthOfCaptures: Int = 4

  private let staticNames: [String]
  private let kept: Set<HeapObject>
  /// The mangled name of each class that has an instance among those.
  private var classes: [UInt: String] = [:]

  /// `nil` if the run has used no static.
  init?(of run: Run) {
    guard let changed = run.settings.statics?.changed, !changed.isEmpty else { return nil }
    staticNames = changed.map(\.name)
    kept = Self.objects(reachedFrom: changed.flatMap(\.bytes.words), depth: .max)
    for type in Set(kept.flatMap(\.types)) { classes[type] = HeapObject.name(ofClass: type) }
  }

  func includes(_ party: Party) -> Bool {
    let functions = Self.functions(at: party.place)
    return party.worksForStatic || functions.contains(where: isOfStatic)
      || !classes(withMethodIn: functions).isEmpty
  }

  func includes(_ task: SimulatedTask) -> Bool {
    // A child lasts only as long as its parent, which is judged by itself.
    let isKept = kept.contains { $0.address == UInt(bitPattern: task.address) }
    guard !task.isChild, task.agent.staticScopeDepth == 0, !isKept else { return true }
    let functions = Self.functions(at: .frames(stillwater_suspended_frames(task.address)))
    // A task is the work of the code that it began in, whatever that has called since.
    guard let outermost = functions.last else { return false }
    let owners = classes(withMethodIn: [outermost])
    guard !owners.isEmpty else { return isOfStatic(outermost) }
    // The test may have an instance of its own, beside the singleton.
    let captured = Self.objects(reachedFrom: [task.closure], depth: Self.depthOfCaptures)
      .filter { !owners.isDisjoint(with: $0.types) }
    return captured.isEmpty || !captured.isDisjoint(with: kept)
  }

  private func classes(withMethodIn functions: [String]) -> Set<UInt> {
    Set(classes.filter { _, name in functions.contains { $0.hasPrefix(name) } }.keys)
  }

  /// Whether a function is a static's initializer, or a static method of a type whose static the run has used.
  private func isOfStatic(_ function: String) -> Bool {
    if function.contains("_WZ") { return true }
    return function.contains("FZ")
      && staticNames.contains { name in
        let shared = zip(name.utf8, function.utf8).prefix { $0 == $1 }.map(\.0)
        // The two names part at the member's, which begins with its length and follows the type's kind.
        let kind = shared.lastIndex { !(0x30...0x39).contains($0) } ?? 0
        let module = name.dropFirst(2).prefix(while: \.isNumber)
        return "CVO".utf8.contains(shared[kind]) && kind > 2 + module.count + (Int(module) ?? 0)
      }
  }

  /// The user's functions at a place, innermost first.
  private static func functions(at place: Place) -> [String] {
    place.addresses.compactMap {
      if case .user(let name) = Author(returningTo: $0 + 1), name.hasPrefix("$s") {
        name
      } else {
        nil
      }
    }
  }

  /// It stops at a task, since what a task holds is its own, and not that of whoever waits to wake it.
  private static func objects(reachedFrom roots: [UInt], depth: Int) -> Set<HeapObject> {
    var (found, seen, words) = (Set<HeapObject>(), Set<UInt>(), roots)
    for _ in 0..<depth {
      let new = words.filter { seen.insert($0).inserted }.compactMap(HeapObject.init)
        .filter { found.insert($0).inserted }
      guard !new.isEmpty, found.count < objectLimit else { break }
      words = new.filter { !$0.isTask }.flatMap(\.words)
    }
    return found
  }
}
