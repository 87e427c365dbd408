import CInterpose
import Glibc
import StillwaterRuntime

/// A file, a folder or a link on a run's disk, whatever names it has. One that is real too is read only as far as
/// the run has asked. The `Disk` keeps every node alive.
final class FileNode {
  /// What a run has set on purpose, and so is to be set on the real disk.
  struct Edits: OptionSet {
    static let mode: Edits = Edits(rawValue: 1)
    static let owner: Edits = Edits(rawValue: 2)
    static let times: Edits = Edits(rawValue: 4)
    static let attributes: Edits = Edits(rawValue: 8)

    let rawValue: Int
  }

  /// Its size is the store's, if it has one.
  var status: stat
  var birth: timespec
  /// Where it is on the real disk, wherever the run has moved it since. It is `nil` for one that the run has made.
  var origin: RealPath?
  /// Whether the kernel makes it up, as in `/proc`, so that it can only be used for real.
  var isLive: Bool = false
  var edits: Edits = []
  /// The folder and the name that it was last given.
  unowned(unsafe) var parent: FileNode?
  var name: FileName = FileName("")

  /// `nil` while the contents are those at the origin. A folder has one only to be opened and locked by.
  var store: FileStore?
  /// What is at the origin, as far as is known. It is set along with the store.
  var realContents: [UInt8]?
  var unsynced: UnsyncedWrites?
  var openings: [Opening] = []
  var linkTarget: [CChar] = []
  /// The file's extended attributes. They are `nil` until the real ones have been read.
  var attributes: [FileName: [UInt8]]?

  /// The real entries of a folder that have been looked up.
  var realEntries: [FileName: FileNode] = [:]
  /// The entries that the run has set or removed. They hide the real ones.
  var ownEntries: [FileName: FileNode?] = [:]

  /// What a search knows its contents by, and each name in a folder.
  var subject: NamedPoints.Subject?
  var subjectsOfNames: [FileName: NamedPoints.Subject] = [:]

  init(status: stat, origin: RealPath?) {
    (self.status, self.origin, birth) = (status, origin, status.st_mtim)
  }

  var type: mode_t { status.st_mode & S_IFMT }
  var isFolder: Bool { type == S_IFDIR }
  var isRegular: Bool { type == S_IFREG && !isLive }
  var isLink: Bool { type == S_IFLNK }
  var isRemoved: Bool { status.st_nlink == 0 }
  var size: Int { isRegular ? store?.size ?? status.st_size : status.st_size }

  /// Where it is on the run's disk.
  var path: RealPath { isLive ? origin ?? .root : parent.map { $0.path / name } ?? .root }

  /// Itself, and then each folder that it is in.
  var lineage: some Sequence<FileNode> { sequence(first: self, next: \.parent) }

  func entry(named name: FileName) -> FolderEntry {
    FolderEntry(name: name, number: status.st_ino, type: UInt8(type >> 12))
  }

  /// Whether this process may do what `mode` names, which is as for `access`.
  func allows(_ mode: Int32) -> Bool {
    // The real system also knows of access lists, and of volumes that are read-only.
    if let origin, edits.isDisjoint(with: [.mode, .owner]) {
      return faccessat(AT_FDCWD, origin.cString, mode, AT_EACCESS) == 0
    }
    let user = geteuid()
    guard user != 0 else { return mode & X_OK == 0 || isFolder || status.st_mode & 0o111 != 0 }
    let shift = status.st_uid == user ? 6 : status.st_gid == getegid() ? 3 : 0
    return Int32(status.st_mode >> shift) & mode == mode
  }

  func require(_ mode: Int32) throws(Errno) {
    guard allows(mode) else { throw Errno(EACCES) }
  }
}

/// A descriptor that a run has for a node.
final class Opening {
  let descriptor: Int32
  let flags: Int32
  unowned let node: FileNode
  unowned let disk: Disk
  /// What a search knows its offset by. Copies of the descriptor share that.
  var subject: NamedPoints.Subject?
  private let closeCount: UInt32

  init(_ descriptor: Int32, flags: Int32, of node: FileNode, on disk: Disk) {
    (self.descriptor, self.flags, self.node, self.disk) = (descriptor, flags, node, disk)
    closeCount = stillwater_close_count(descriptor)
  }

  var isOpen: Bool { stillwater_close_count(descriptor) == closeCount }
  var mayWrite: Bool { flags & O_ACCMODE != O_RDONLY }
}
