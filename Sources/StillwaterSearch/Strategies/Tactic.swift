/// One way to make a sampled run: a method, and how much of the run it decides.
struct Tactic {
  enum Reach: Int, CaseIterable {
    /// It orders whole steps, so that the many points inside them do not hide a bug that needs none.
    case steps
    /// It is also shown a few of the points.
    case somePoints
    /// It is shown every shared point, and knows by itself which matter.
    case allPoints
  }

  /// What it concentrates on, of all that earlier runs have shown.
  enum Aim {
    case nothing
    case conflict
    case topic
    /// A stress test has thousands of copies of each race, so one run that switches everywhere tries many orders.
    case repetition
  }

  let method: any SamplingMethod
  var reach: Reach = .steps
  var aim: Aim = .nothing
  /// Whether the run first follows part of a schedule that has found something new.
  var followsFind: Bool = false
}
