import StillwaterKernel

/// What a report calls an agent, a queue or an actor.
package struct Name: Hashable, Sendable {
  /// The queue of a URLSession, whose steps a trace leaves out.
  package static let sessionQueue: String = "a URLSession"

  /// A number may come between `text` and `suffix`, as in `block#2 on a global queue`.
  package var prefix: String = ""
  let text: String
  var suffix: String = ""
  /// Tells this from others with the same text. `nil` if there is nothing to tell them by.
  var instance: Int?
  /// The name of the host that it runs on, or that it is if it has no `text`.
  var host: String?

  package init(text: String, suffix: String = "", instance: Int? = nil) {
    (self.text, self.suffix, self.instance) = (text, suffix, instance)
  }

  var plain: String { spelled(numbered: "") }

  fileprivate func spelled(numbered number: String) -> String {
    guard !text.isEmpty else { return host ?? "" }
    return (host.map { "\($0): " } ?? "") + prefix + text + number + suffix
  }

  /// What the names that need a number have in common.
  fileprivate var group: Name {
    var group = self
    (group.prefix, group.instance) = ("", nil)
    return group
  }
}

@available(Stillwater 1, *)
extension Name {
  init(_ host: Host) {
    self.init(text: "")
    self.host = host.name
  }

  init(text: String, instance: Int?, on boot: Boot?) {
    self.init(text: text, instance: instance)
    host = boot?.host.name
  }
}

extension Name {
  package init(_ lane: Lane) {
    self.init(text: lane.name, instance: lane.kind == .globalQueue ? nil : Int(lane.id))
  }

  init(_ resource: Resource) {
    self = (resource as? Lane).map(Name.init) ?? Name(text: resource.name)
  }
}

/// Numbers the names of one report where they are shared: `Node#1`, `Node#2`.
struct Cast {
  private var numbers: [Name: [Int: Int]] = [:]

  /// Numbers are given in the order of `names`.
  init(_ names: [Name]) {
    for name in names {
      guard let instance = name.instance else { continue }
      let group = name.group
      guard numbers[group]?[instance] == nil else { continue }
      let count = numbers[group]?.count ?? 0
      numbers[group, default: [:]][instance] = count + 1
    }
  }

  subscript(name: Name) -> String {
    guard let group: [Int: Int] = numbers[name.group],
      group.count > 1, let number = name.instance.flatMap({ group[$0] })
    else { return name.plain }
    return name.spelled(numbered: "#\(number)")
  }
}
