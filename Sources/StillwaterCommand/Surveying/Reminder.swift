/// Names the test that the command is waiting for, so that a slow test does not look like a hang.
struct Reminder {
  /// A test is named once it has taken this much longer than it was given.
  private static let patience: Duration = .seconds(30)

  let say: @Sendable (String) -> Void

  func waiting<Result>(
    for work: String, given time: Duration = .zero, _ body: () async -> Result
  ) async -> Result {
    let timer = Task { [say] in
      try await Task.sleep(for: time + Self.patience)
      say("\(work). `--skip` leaves a test out.")
    }
    defer { timer.cancel() }
    return await body()
  }
}
