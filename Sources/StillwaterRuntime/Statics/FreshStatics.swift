import CInterpose

/// The statics of the process as a search found them, which are put back after each of its runs.
///
/// Only a process that has one test in it at a time can do that.
@available(Stillwater 1, *)
package final class FreshStatics {
  /// The statics that had yet to be used. Clearing a token makes the next use initialize it again.
  private let unused: [StaticTable.Variable]
  private var values: [SavedValue] = []
  private let storage: UnsafeMutableRawPointer
  private let environment: SavedEnvironment = SavedEnvironment()

  /// False in the portable mode, and in a program with no symbols.
  package static var arePossible: Bool { StaticTable.shared.isKnown }

  /// Call it between runs.
  package init() {
    let variables = StaticTable.shared.variables
    unused = variables.filter { !$0.hasValue }
    let set = variables.filter(\.hasValue)
    storage = .allocate(byteCount: set.reduce(0) { $0 + $1.bytes.count }, alignment: 1)
    var next = storage
    for variable in set {
      guard var value = SavedValue(of: variable, in: next) else { continue }
      next += variable.bytes.count
      value.retainObjects()
      values.append(value)
    }
  }

  deinit {
    for value in values { value.releaseObjects() }
    storage.deallocate()
  }

  /// Whether any static has been used or set since.
  package var haveChanged: Bool { !changed.isEmpty || environment.hasChanged }

  var changed: [StaticTable.Variable] {
    initializedSince + values.filter(\.hasChanged).map(\.variable)
  }

  var initializedSince: [StaticTable.Variable] { unused.filter(\.hasValue) }
  var restorableValues: [SavedValue] { values.filter(\.canBeRestored) }

  /// Call it for each further copy that is made of those values.
  func retainFirstValues() {
    for value in values where value.canBeRestored { value.retainAgain() }
  }

  /// The statics that had a value before the search, and whose contents a run can change for good.
  package var carriedOver: [String] {
    let kept =
      values.filter { !$0.canBeRestored || $0.holdsInstance }.map(\.variable)
      + initializedSince
    return kept.prefix(8).map { VariableName.readable($0.name) }
  }

  /// A static is busy if it has started real threads, as in `sim.outside`. Each new instance would start more.
  package func restore(keepingBusyOnes: Bool = true) {
    for variable in unused where variable.hasValue {
      guard let token = variable.token, !(keepingBusyOnes && stillwater_has_process_work_of(token))
      else { continue }
      token.pointee = 0
    }
    for value in values { value.restore() }
    environment.restore()
    stillwater_delete_fresh_keys()
  }
}
