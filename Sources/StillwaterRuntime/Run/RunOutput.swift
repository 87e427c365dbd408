import CInterpose
import Foundation
import StillwaterSearch
import Synchronization

/// What a run of a search prints. Each line is a row of its trace, and none is shown as it is written.
@available(Stillwater 1, *)
package final class RunOutput: Model {
  package static let announcesUses: Bool = true

  private static let longestLine: Int = 1_000
  private static let frameworkSites: Mutex<[StableID: Bool]> = Mutex([:])

  private unowned(unsafe) let run: Run
  /// The line that has been begun and not ended.
  private var open: (row: Int, step: Int, bytes: [UInt8])?

  package init(run: RunHandle) {
    self.run = run.run
  }

  /// Returns false if the bytes are to be written at once.
  package func keep(_ bytes: UnsafeRawBufferPointer, for descriptor: Int32) -> Bool {
    guard run.purpose != .simulation else { return false }
    let place = Place.here
    guard !Self.isOfTestFramework(place) else { return false }
    if run.number == 1 && !Debugger.isAttached {
      run.settings.firstOutput.add(bytes, for: descriptor)
    }
    let pieces = bytes.split(separator: UInt8(ascii: "\n"), omittingEmptySubsequences: false)
    for (index, piece) in pieces.enumerated() {
      if index > 0 || open?.step != run.scheduler.stepCount { open = nil }
      if !piece.isEmpty { continueLine(with: piece, at: place) }
    }
    // The rows are added all the same, so that the steps keep their numbers.
    return !Debugger.isAttached
  }

  private func continueLine(with piece: Slice<UnsafeRawBufferPointer>, at place: Place) {
    let (scheduler, earlier) = (run.scheduler, open?.bytes ?? [])
    let bytes = earlier + piece.prefix(Self.longestLine - earlier.count)
    let event = TraceRow.Event.note("prints \(String(decoding: bytes, as: UTF8.self))")
    if let row = open?.row {
      open?.bytes = bytes
      return run.journal.amend(row) { $0.event = event }
    }
    let row = TraceRow(
      step: scheduler.stepCount, time: scheduler.clock.now, who: scheduler.current?.who,
      event: event, place: place)
    open = run.journal.add(row).map { ($0, scheduler.stepCount, bytes) }
  }

  /// A framework prints a failed check from the step that made it.
  private static func isOfTestFramework(_ place: Place) -> Bool {
    let site = place.site
    if let known = frameworkSites.withLock({ $0[site] }) { return known }
    let answer = place.addresses.prefix {
      Author(returningTo: $0 + 1).usersFunction?.hasPrefix("$s") != true
    }
    .contains { Toolchain.isInXCTest($0) || Toolchain.isInTesting($0) }
    frameworkSites.withLock { $0[site] = answer }
    return answer
  }
}
