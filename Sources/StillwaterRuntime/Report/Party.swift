import StillwaterKernel

/// Work or a timer as a report shows it.
@available(Stillwater 1, *)
protocol Reportable {
  /// `nil` for what is only bookkeeping.
  var name: String? { get }
  /// Where in the user's code it goes on. Unknown by default.
  var place: Place { get }
  /// Whether it is a task, or acts for one. False by default.
  var isTask: Bool { get }
}

@available(Stillwater 1, *)
extension Reportable {
  var place: Place { .unknown }
  var isTask: Bool { false }
}

@available(Stillwater 1, *)
extension Agent: Reportable {
  var name: String? { (work as? any Reportable)?.name }
  var place: Place { (work as? any Reportable)?.place ?? .unknown }
  var isTask: Bool { (work as? any Reportable)?.isTask == true }
  var isThread: Bool { work is SimulatedThread }
}

/// A task, block or timer that a finding is about.
@available(Stillwater 1, *)
struct Party: Sendable {
  let name: String
  let state: String
  let place: Place
}

@available(Stillwater 1, *)
extension Party {
  init(_ subject: (any Reportable)?, _ state: String, _ place: Place? = nil) {
    self.init(
      name: subject?.name ?? "a timer", state: state, place: place ?? subject?.place ?? .unknown)
  }
}
