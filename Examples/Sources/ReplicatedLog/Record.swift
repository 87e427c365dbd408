import Foundation

/// What a node must remember through a crash.
struct Record: Equatable {
  var term: Int = 0
  var hasVoted: Bool = false
  /// The term of the leader that the entries came from.
  var logTerm: Int = 0
  var entries: [String] = []

  init(in folder: String) {
    guard let data = FileManager.default.contents(atPath: "\(folder)/record") else { return }
    let lines = String(decoding: data, as: UTF8.self).split(separator: "\n").map(String.init)
    guard lines.count >= 3 else { return }
    (term, hasVoted, logTerm, entries) = (
      Int(lines[0]) ?? 0, lines[1] == "true", Int(lines[2]) ?? 0, Array(lines[3...])
    )
  }

  /// An atomic write syncs the file, but its new name is safe only once the folder has been synced too.
  func save(in folder: String, syncingFolder: Bool) throws {
    let text = (["\(term)", "\(hasVoted)", "\(logTerm)"] + entries).joined(separator: "\n")
    try text.write(toFile: "\(folder)/record", atomically: true, encoding: .utf8)
    if syncingFolder {
      try FileHandle(fileDescriptor: open(folder, O_RDONLY), closeOnDealloc: true).synchronize()
    }
  }
}
