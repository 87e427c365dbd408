import CInterpose

/// Tells the work that a static has started, which is meant to go on for ever, from a test's leftovers.
///
/// What an initializer starts is marked as it is made. A singleton may also start work later, on its
/// first use. That work is known by its code, which belongs to an object that a static keeps alive.
@available(Stillwater 1, *)
final class StaticsWork {
  /// From a static through a singleton to its parts, and to a task that it holds itself or in a collection.
  private static let depths: (parts: Int, tasks: Int) = (8, 3)
  /// Through the closures that wrap a task's, to what that has captured.
  private static let depthOfCaptures: Int = 4

  private let statics: [StaticTable.Variable]
  /// Most runs have only work that is marked, and never need this.
  private lazy var kept: [HeapObject: Int] =
    ObjectGraph(from: statics.flatMap(\.bytes.words), depth: Self.depths.parts).depths
  /// The mangled name of each class that has an instance among those.
  private lazy var classes: [UInt: String] = Set(kept.keys.flatMap(\.types)).reduce(into: [:]) {
    $0[$1] = HeapObject.name(ofClass: $1)
  }

  /// `nil` if the run has used no static.
  init?(of run: Run) {
    guard let changed = run.settings.statics?.changed, !changed.isEmpty else { return nil }
    statics = changed
  }

  func includes(_ party: Party) -> Bool {
    guard !party.worksForStatic else { return true }
    let functions = Self.functions(at: party.place)
    return functions.contains(where: isOfStatic) || !classes(withMethodIn: functions).isEmpty
  }

  func includes(_ task: SimulatedTask) -> Bool {
    // A child lasts only as long as its parent, which is judged by itself.
    guard !task.isChild, task.agent.staticScopeDepth == 0 else { return true }
    let object = HeapObject(referredToBy: UInt(bitPattern: task.address))
    if object.flatMap({ kept[$0] }) ?? .max <= Self.depths.tasks { return true }
    // A task is the work of the code that it began in, whatever that has called since.
    guard
      let outermost = Self.functions(at: .frames(stillwater_suspended_frames(task.address))).last
    else {
      return false
    }
    let owners = classes(withMethodIn: [outermost])
    guard !owners.isEmpty else { return isOfStatic(outermost) }
    // The test may have an instance of its own, beside the singleton.
    let captured = ObjectGraph(
      from: [task.closure], depth: Self.depthOfCaptures, throughClosures: true
    )
    .depths.keys.filter { !owners.isDisjoint(with: $0.types) }
    return captured.isEmpty || captured.contains { kept[$0] != nil }
  }

  private func classes(withMethodIn functions: [String]) -> Set<UInt> {
    Set(classes.filter { _, name in functions.contains { $0.hasPrefix(name) } }.keys)
  }

  /// Whether a function is a static's initializer, or a static method of a type whose static the run has used.
  private func isOfStatic(_ function: String) -> Bool {
    if function.contains("_WZ") { return true }
    return function.contains("FZ")
      && statics.lazy.map(\.name).contains { name in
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
}
