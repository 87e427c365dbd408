/// A place inside synchronous code at which a search may switch to another agent.
///
/// It is known by its site, and by how often the agent's current job has been there. So work at other
/// sites, such as filling a cache that is warm in another process, does not change its name.
package struct Point {
  package enum Kind {
    /// Or any other memory that is not used atomically.
    case variable
    case atomic
    case lock
    /// Just after a lock is given up, or a weak reference has been read.
    case unlock
    case cancellationCheck
    case weakReference
    /// Just after work was made ready, or at a semaphore. Others take part in these by their nature.
    case signal
  }

  /// Names the functions that the point is in.
  package let site: StableID
  /// Names the instructions themselves, which is more exact but holds only in this process.
  package let code: StableID
  package let occurrence: Int32
  package let kind: Kind

  package init(_ kind: Kind, site: StableID, code: StableID, occurrence: Int32) {
    (self.kind, self.site, self.code, self.occurrence) = (kind, site, code, occurrence)
  }

  /// The point at which the lock that was taken here is given up, or the one after this read of a weak reference.
  package var unlock: Point {
    Point(.unlock, site: site.followed(by: -1), code: code.followed(by: -1), occurrence: occurrence)
  }

  /// The same for any agent that gets here.
  var key: StableID { code.followed(by: Int(occurrence)) }

  /// The name of this visit by the job that an agent is in.
  package func moment(after last: Moment) -> Moment {
    Moment(agent: last.agent, job: last.job, site: site, visit: occurrence)
  }
}
