import StillwaterRuntime

/// The calls of one run: some first, some in parallel, and some afterwards that expose the state.
struct Scenario: Hashable, Sendable {
  /// Who makes each of `parts`, and how many calls that may have.
  static let roles: [(name: String, room: Int)] = [
    ("before", 4), ("caller 1", 3), ("caller 2", 3), ("caller 3", 3), ("after", 6),
  ]
  static let callers: Range<Int> = 1..<4
  static let after: Int = 4

  /// Indices of a `CallMenu`.
  var parts: [[Int]] = Array(repeating: [], count: roles.count)

  /// Each has one change that makes it smaller or plainer, the boldest first.
  func simplified(by menu: CallMenu) -> [Scenario] {
    let places = parts.indices.flatMap { part in parts[part].indices.map { (part: part, index: $0) }
    }
    let removing = { (removed: [(part: Int, index: Int)]) in
      changed { for place in removed.reversed() { $0[place.part].remove(at: place.index) } }
    }
    var all = parts.indices.filter { parts[$0].count > 1 }.map { part in changed { $0[part] = [] } }
    all += places.reversed().map { removing([$0]) }
    for caller in Self.callers where !parts[caller].isEmpty {
      all.append(changed { $0[0].append($0[caller].removeFirst()) })
      all.append(changed { $0[Self.after].insert($0[caller].removeLast(), at: 0) })
    }
    // One call may be needed only to make up for another, as a pop does for a push.
    if places.count > 4 {
      all += places.indices.flatMap { last in places[..<last].map { removing([$0, places[last]]) } }
    }
    // Calls that meet have the same argument, so first all that have one are lowered together.
    for argument in Set(parts.joined().map(menu.argument)).sorted() {
      all += (0..<min(argument, 3)).map { lower in
        Scenario(
          parts: parts.map {
            $0.map { menu.argument(of: $0) == argument ? $0 - argument + lower : $0 }
          })
      }
    }
    for (part, index) in places where menu.argument(of: parts[part][index]) > 0 {
      all.append(changed { $0[part][index] -= menu.argument(of: $0[part][index]) })
    }
    return all.filter { zip($0.parts, Self.roles).allSatisfy { $0.count <= $1.room } }
  }

  private func changed(_ change: (inout [[Int]]) -> Void) -> Scenario {
    var scenario = self
    change(&scenario.parts)
    return scenario
  }
}

@available(Stillwater 1, *)
extension Scenario {
  /// Puts each place to the search as a choice, so that the scenario is part of the run's token. A sampling search takes
  /// the `planned` one. The default is no call, and so dropping one leaves the others as they are.
  init(choosingFrom menu: CallMenu, on timeline: Timeline, planned: Scenario) {
    parts = zip(Self.roles, planned.parts).map { role, calls in
      (0..<role.room).map { index in
        timeline.chooseSilently(
          count: menu.labels.count + 1, suggesting: index < calls.count ? calls[index] + 1 : 0) - 1
      }.filter { $0 >= 0 }
    }
  }
}
