import Foundation

/// The notes of an app. Each new one is appended to a journal, which is now and then folded into an archive.
package final class NoteStore {
  private static let longestJournal: Int = 2

  package private(set) var notes: [String]
  private let folder: URL
  private let archive: URL
  private let journal: FileHandle
  private let bug: PlantedBug?
  private var journalLength: Int = 0

  /// Call it as the app launches.
  package init(in folder: URL, bug: PlantedBug? = nil) throws {
    (self.folder, self.bug, archive) = (folder, bug, folder.appending(path: "archive.json"))
    notes =
      try FileManager.default.contents(atPath: archive.path).map {
        try JSONDecoder().decode([String].self, from: $0)
      } ?? []
    journal = FileHandle(
      fileDescriptor: open(
        folder.appending(path: "journal").path, O_RDWR | O_CREAT | O_APPEND, 0o600),
      closeOnDealloc: true)
    // An entry that a crash has torn is no JSON, and one that is in the archive already has an earlier index.
    for line in (try journal.readToEnd() ?? Data()).split(separator: UInt8(ascii: "\n")) {
      guard let entry = try? JSONDecoder().decode([Int: String].self, from: line),
        let note = entry[notes.count]
      else { continue }
      notes.append(note)
    }
    try fold()
  }

  /// When it returns, the note is safe.
  package func add(_ note: String) throws {
    try journal.write(contentsOf: JSONEncoder().encode([notes.count: note]) + Data("\n".utf8))
    if bug != .missingSync { try journal.synchronize() }
    notes.append(note)
    journalLength += 1
    if journalLength == Self.longestJournal { try fold() }
  }

  private func fold() throws {
    try writeArchive(JSONEncoder().encode(notes))
    // A name belongs to its folder, so that is what must be synced.
    try FileHandle(fileDescriptor: open(folder.path, O_RDONLY), closeOnDealloc: true).synchronize()
    try journal.truncate(atOffset: 0)
    // Otherwise a power loss could leave the start of the next entry on the rest of an old one.
    try journal.synchronize()
    journalLength = 0
  }

  private func writeArchive(_ data: Data) throws {
    let draft = bug == .archiveWrittenInPlace ? archive : folder.appending(path: "archive.draft")
    let file = FileHandle(
      fileDescriptor: open(draft.path, O_WRONLY | O_CREAT | O_TRUNC, 0o600), closeOnDealloc: true)
    try file.write(contentsOf: data)
    if bug != .renameBeforeSync { try file.synchronize() }
    guard rename(draft.path, archive.path) == 0 else { throw CocoaError(.fileWriteUnknown) }
    if bug == .renameBeforeSync { try file.synchronize() }
  }
}
