import CInterpose
import StillwaterKernel
import StillwaterSearch

/// Points at calls whose subject has no address, such as a file. They order what they publish, as atomics do.
///
/// Such a call comes from deep in a library, so its point is named by the call itself, and not by its callers.
@available(Stillwater 1, *)
package final class NamedPoints: Model {
  /// Something that calls can share. It stands at an address that no memory has.
  package struct Subject {
    fileprivate let address: UInt
  }

  package typealias Use = (subject: Subject, access: Access)

  package static let announcesUses: Bool = true

  private unowned(unsafe) let run: Run
  private var lastAddress: UInt = 1 << 62
  /// Counts how often each job has reached each call, so that a point can name one visit.
  private var visitCounts: [StableID: Int32] = [:]

  package init(run handle: RunHandle) {
    run = handle.run
  }

  /// Whether anything would come of a point.
  package var areWanted: Bool {
    (run.points.interest.hasTrail || run.points.interest.asksStrategy
      || run.points.interest.isSearched)
      && !stillwater_is_in_section()
  }

  package func makeSubject() -> Subject {
    lastAddress += 16
    run.handle.forgetObject(at: lastAddress)
    return Subject(address: lastAddress)
  }

  /// Lets the search switch, or crash the caller's host, before a call. `main` is what that is most likely to use.
  /// Returns a function to be given all that the call has used.
  package func arrive(at call: StableID, using main: () -> Use?) -> ([Use]) -> Void {
    guard areWanted, let agent = run.scheduler.current else { return { _ in } }
    let key = agent.jobID.followed(by: call)
    visitCounts[key, default: 0] += 1
    let point = Point(.atomic, site: call, code: call, occurrence: visitCounts[key] ?? 1)
    let isShared = run.points.arrive(at: point) {
      main().map { run.points.footprint(of: $0.subject.address, $0.access) }
    }
    return { [run = run] uses in
      for (subject, access) in uses {
        let footprint = isShared ? run.points.footprint(of: subject.address, access) : nil
        run.announce(.use(address: subject.address, access, point, footprint))
      }
    }
  }

  package func runDidEnd() {
    visitCounts = [:]
  }
}
