/// One datagram. A node's own messages carry its whole log, which keeps the example short.
struct Message {
  enum Kind: Substring {
    case candidacy, vote, replicate, acknowledge
    /// From a client, and the answer to either.
    case append, read, answer
  }

  let kind: Kind
  var term: Int = 0
  /// The term of a candidate's log, or the moment at which a leader sent its own.
  var stamp: Int = 0
  var entries: [String] = []

  var text: String {
    (["\(kind.rawValue)", "\(term)", "\(stamp)"] + entries).joined(separator: "\n")
  }
}

extension Message {
  init?(_ text: String) {
    let lines = text.split(separator: "\n")
    guard lines.count >= 3, let kind = Kind(rawValue: lines[0]), let term = Int(lines[1]),
      let stamp = Int(lines[2])
    else { return nil }
    self.init(kind: kind, term: term, stamp: stamp, entries: lines.dropFirst(3).map(String.init))
  }
}
