import CInterpose

@available(Stillwater 1, *)
extension Finding {
  private static let toolchainFolders: [String] = [
    "Swift/", "_Concurrency/", "Foundation", "Dispatch/", "Synchronization/",
  ]

  static func trapped(_ trap: StillwaterTrap, in subject: (any Reportable)?) -> Finding {
    let place: Place = .frames(trap.frames)
    let explanation = runtimeMessage(String(cString: trap.message)) ?? explain(trap)
    var finding = Finding(
      .trapped, explanation.map { "Trapped: \($0)" } ?? "Trapped:",
      parties: [Party(who: subject?.who ?? Name(text: "a step"), state: "trapped", place: place)])
    if explanation == nil { finding.failedCheck = place.addresses.first }
    // A stack may run out at any call of a recursion.
    let user = place.addresses.first {
      if case .user = Author(returningTo: $0 + 1) { true } else { false }
    }
    finding.signature = trap.cause == .stackOverflow ? "overflow" : "\(user ?? 0)"
    return finding
  }

  /// `name` is such as `SIGPIPE`, and `cause` is a clause that ends just before it.
  package static func fatalSignal(_ name: String, cause: String, by party: Party, cure: String)
    -> Finding
  {
    Finding(
      .trapped, "Trapped: \(cause) \(name). For real, this ends the process.", parties: [party],
      advice: [cure])
  }

  /// This trap, with the failures that led up to it.
  func following(_ earlier: [Finding]) -> Finding {
    var trap = self
    trap.advice = earlier.prefix(5).map { finding in
      "Before that\(finding.location.map { ", at \($0)" } ?? ""): \(finding.message)"
    }
    if let shown = earlier.first(where: \.isAlreadyShown) {
      (trap.followsShownFailure, trap.step, trap.course) = (true, shown.step, shown.course)
    }
    return trap
  }

  /// What the runtime printed, less its backtraces and any line in the toolchain's own source.
  private static func runtimeMessage(_ output: String) -> String? {
    let lines = output.split(separator: "\n")
    let stackHeadings = ["Current stack trace:", "Previous access", "Current access"]
    var message = lines.prefix { !stackHeadings.contains(where: $0.hasPrefix) }
      .joined(separator: "\n")
    if toolchainFolders.contains(where: message.hasPrefix) {
      message = String(message.drop { $0 != " " }.dropFirst())
    }
    return message.isEmpty ? nil : message
  }

  private static func explain(_ trap: StillwaterTrap) -> String? {
    switch trap.cause {
    case .check: nil
    case .division: "a division by zero, or one that overflows."
    case .stackOverflow: "the stack overflowed. Look for a recursion that never ends."
    case .abort: "`abort()` was called."
    case .exit: "`exit` was called, which would end every test in the process."
    case .badAddress: "memory was used at an address that is not valid."
    case .dispatch: explainMisuse(by: trap.dispatchCall.map(String.init(cString:)))
    }
  }

  /// On Linux, Dispatch traps without a word.
  private static func explainMisuse(by call: String?) -> String {
    switch call {
    case "dispatch_group_leave": "a DispatchGroup was left more often than it was entered."
    case "dispatch_resume": "a queue or source was resumed more often than it was suspended."
    case "dispatch_release":
      "a Dispatch object was released while in use, as a semaphore is below its first value."
    case "dispatch_set_target_queue": "a queue or source was given a target after it was activated."
    default:
      "Dispatch was misused, as by waiting twice for a work item, or for one that has run twice."
    }
  }
}
