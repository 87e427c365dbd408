import CInterpose
import Glibc
import StillwaterRuntime

/// What every call on a disk needs. The calls themselves are in `NameCalls`, `StatusCalls` and `ContentCalls`.
struct FileCall {
  let disk: Disk
  let openings: Openings
  /// False where the search is to see nothing, as when Foundation reads the system's time zones.
  let isWatched: Bool

  var run: RunHandle { disk.run }

  func locate(_ path: StillwaterPath, following: Bool = true) throws(Errno) -> Location {
    try PathWalk(disk: disk, openings: openings).locate(path, following: following)
  }

  func node(at path: StillwaterPath) throws(Errno) -> FileNode { try locate(path).existing() }

  /// Lets the search fill the disk.
  func checkRoom(for name: FileName) throws(Errno) {
    if isWatched
      && run.meetsFault(
        .diskFull, named: "disk full", deed: "finds the disk full as it writes \(name)")
    {
      throw Errno(ENOSPC)
    }
  }

  /// Lets the search fail the device.
  func checkDevice(as verb: String, _ node: FileNode) throws(Errno) {
    if isWatched
      && run.meetsFault(
        .diskError, named: "disk error as it \(verb)",
        deed: "gets an I/O error as it \(verb) \(node.name)")
    {
      throw Errno(EIO)
    }
  }

  /// Adds a row to the trace.
  func note(_ text: @autoclosure () -> String) {
    if isWatched { run.note(text()) }
  }
}
