import Glibc
import StillwaterRuntime

/// One call of `poll` or `select`.
struct PollCall {
  let entries: UnsafeMutableBufferPointer<pollfd>
  let model: DescriptorModel
  let run: RunHandle

  /// Returns `nil` if the call is to be made for real.
  func perform(timeout: Int64) -> Int? {
    guard entries.contains(where: { model[$0.fd] != nil }) else { return nil }
    run.yield()
    let deadline = run.deadline(after: timeout)
    while timeout != 0 && !isReady {
      let files = entries.compactMap { model[$0.fd] }
      let outsider = entries.first { $0.fd >= 0 && model[$0.fd]?.dependsOnOutside != false }
      if let outsider {
        guard files.contains(where: \.needsTimeline) else { return nil }
        run.stop(with: .escaped(.mixedWait(RealFile(outsider.fd).name), place: .here))
      }
      let what = { "any of \(listed(files.map(\.name)))" }
      let only = { [isWrite = entries[0].events & Int16(POLLIN) == 0] in
        files[0].awaited(toWrite: isWrite)
      }
      let isOver = { isReady || files.contains(where: \.dependsOnOutside) && outsider == nil }
      guard
        model.waits.wait(
          for: entries.count == 1 ? only : what, on: files, until: deadline, isReady: isOver)
      else { break }
    }
    return report()
  }

  private var isReady: Bool { entries.contains { !readiness(of: $0).isEmpty } }

  private func readiness(of entry: pollfd) -> Readiness {
    let asked = Readiness(rawValue: UInt32(UInt16(bitPattern: entry.events)))
    return model[entry.fd]?.readiness(for: asked) ?? .real(entry.fd, asking: asked)
  }

  private func report() -> Int {
    for index in entries.indices {
      let readiness = readiness(of: entries[index])
      entries[index].revents = Int16(truncatingIfNeeded: readiness.rawValue)
      model[entries[index].fd]?.noteReported(readiness)
    }
    if run.caller != nil { run.announce(.effect) }
    return entries.count { $0.revents != 0 }
  }
}
