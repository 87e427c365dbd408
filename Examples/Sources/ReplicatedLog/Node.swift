import Foundation

/// One of three nodes that keep the same log, in the manner of Raft. A leader answers reads by itself while it has a lease.
package final class Node: @unchecked Sendable {
  private enum Role {
    case follower, candidate
    /// With the length of the log that another node has too, and the end of its lease.
    case leader(committed: Int?, leaseEnd: Int)
  }

  /// In milliseconds. A node votes for no other until this long after it last heard from a leader.
  private static let lease: Int = 250
  private static let heartbeat: Int = 100

  private let peers: [Mailbox.Address]
  private let folder: String
  private let bug: PlantedBug?
  /// How long it waits for a leader. That differs between nodes, so that one usually stands first.
  private let patience: Int
  private let onLeading: @Sendable (_ term: Int) -> Void
  private let mailbox: Mailbox = Mailbox()
  private let queue: DispatchQueue = DispatchQueue(label: "node")
  private let timer: any DispatchSourceTimer
  private let input: any DispatchSourceRead

  private var record: Record
  private var role: Role = .follower
  private var lastHeard: Int = Node.uptime
  /// The appends that wait to be committed.
  private var waiting: [(length: Int, client: Mailbox.Address)] = []

  /// The node runs until its process ends.
  @discardableResult
  package init(
    _ name: String, among names: [String], in folder: String, bug: PlantedBug? = nil,
    onLeading: @escaping @Sendable (_ term: Int) -> Void = { _ in }
  ) throws {
    (self.folder, self.bug, self.onLeading, record) = (folder, bug, onLeading, Record(in: folder))
    peers = try names.filter { $0 != name }.map(Mailbox.address)
    patience = 300 + 20 * (names.firstIndex(of: name) ?? 0)
    try mailbox.listen(at: Mailbox.address(of: name))
    timer = DispatchSource.makeTimerSource(queue: queue)
    input = DispatchSource.makeReadSource(fileDescriptor: mailbox.descriptor, queue: queue)
    timer.setEventHandler { self.takeInitiative() }
    input.setEventHandler { self.mailbox.receive(within: 0).map(self.receive) }
    wake(after: patience)
    timer.activate()
    input.activate()
  }

  private static var uptime: Int { Int(DispatchTime.now().uptimeNanoseconds / 1_000_000) }

  private var leaseClock: Int {
    bug == .staleLease ? Int(Date().timeIntervalSince1970 * 1_000) : Self.uptime
  }

  private func wake(after milliseconds: Int) {
    timer.schedule(deadline: .now() + .milliseconds(milliseconds))
  }

  private func takeInitiative() {
    if case .leader = role { return replicate() }
    role = .candidate
    change { ($0.term, $0.hasVoted) = ($0.term + 1, true) }
    broadcast(
      Message(kind: .candidacy, term: record.term, stamp: record.logTerm, entries: record.entries))
    wake(after: patience)
  }

  private func receive(_ message: Message, from sender: Mailbox.Address) {
    // The leader counts on having no rival for as long as its lease lasts.
    if message.kind == .candidacy && Self.uptime < lastHeard + Self.lease { return }
    if message.term > record.term {
      (role, waiting) = (.follower, [])
      change { ($0.term, $0.hasVoted) = (message.term, false) }
    }
    switch (message.kind, role) {
    case (.append, .leader): append(message, for: sender)
    case (.read, .leader(let committed?, let leaseEnd)) where leaseClock < leaseEnd:
      mailbox.send(Message(kind: .answer, entries: Array(record.entries[..<committed])), to: sender)
    case _ where message.term < record.term: break
    case (.candidacy, .follower): vote(on: message, from: sender)
    case (.vote, .candidate): lead()
    case (.replicate, _): follow(message, from: sender)
    case (.acknowledge, .leader(let committed, let leaseEnd)):
      commit(
        max(committed ?? 0, message.entries.count),
        leasingUntil: max(leaseEnd, message.stamp + Self.lease))
    default: break
    }
  }

  private func vote(on candidacy: Message, from candidate: Mailbox.Address) {
    guard !record.hasVoted || bug == .splitBrain else { return }
    guard (candidacy.stamp, candidacy.entries.count) >= (record.logTerm, record.entries.count)
    else { return }
    change { $0.hasVoted = true }
    mailbox.send(Message(kind: .vote, term: record.term), to: candidate)
    wake(after: patience)
  }

  /// Its own vote and one other are a majority.
  private func lead() {
    role = .leader(committed: nil, leaseEnd: 0)
    change { $0.logTerm = $0.term }
    onLeading(record.term)
    replicate()
  }

  private func follow(_ log: Message, from leader: Mailbox.Address) {
    (role, lastHeard) = (.follower, Self.uptime)
    if (log.term, log.entries.count) > (record.logTerm, record.entries.count) {
      change { ($0.logTerm, $0.entries) = (log.term, log.entries) }
    }
    mailbox.send(
      Message(kind: .acknowledge, term: log.term, stamp: log.stamp, entries: log.entries),
      to: leader)
    wake(after: patience)
  }

  private func append(_ request: Message, for client: Mailbox.Address) {
    // A client sends its request again if the answer is lost.
    change { record in record.entries += request.entries.filter { !record.entries.contains($0) } }
    waiting.append((record.entries.count, client))
    replicate()
  }

  private func replicate() {
    lastHeard = Self.uptime
    broadcast(
      Message(kind: .replicate, term: record.term, stamp: leaseClock, entries: record.entries))
    wake(after: Self.heartbeat)
  }

  private func commit(_ length: Int, leasingUntil leaseEnd: Int) {
    role = .leader(committed: length, leaseEnd: leaseEnd)
    for append in waiting where append.length <= length {
      mailbox.send(Message(kind: .answer), to: append.client)
    }
    waiting.removeAll { $0.length <= length }
  }

  private func broadcast(_ message: Message) {
    for peer in peers { mailbox.send(message, to: peer) }
  }

  private func change(_ edit: (inout Record) -> Void) {
    edit(&record)
    do {
      try record.save(in: folder, syncingFolder: bug != .acknowledgesBeforeSync)
    } catch {
      fatalError("A node that cannot remember must not go on: \(error)")
    }
  }
}
