import CInterpose
import Glibc
import StillwaterRuntime

/// Puts a run's changes on the real disk while the run needs them there, as for a child process of its `sim.outside`.
/// When the run ends they are taken back, so that the next finds the disk as this one did.
final class Exposure {
  private let disk: Disk
  private var made: [RealChange] = []
  /// What takes each of those back.
  private var undoings: [[RealChange]] = []

  init(of disk: Disk) {
    self.disk = disk
  }

  var hasMadeChanges: Bool { !made.isEmpty }
  private var realDisk: RealDisk { disk.run.realDisk }

  func showChanges() {
    let difference = DiskDifference(of: disk)
    for change in difference.changes {
      disk.run.noteRealEffect()
      if !disk.run.isOnlyRun { undoings.append(undoing(change)) }
      made.append(change)
      Self.apply([change])
    }
    difference.markAsReal()
  }

  /// Catches up with what real work has done to the files that the run has not changed since.
  func readChanges() {
    for folder in disk.nodes where folder.isFolder {
      for (name, node) in folder.realEntries where folder.ownEntries[name] == nil {
        guard let status = try? node.origin?.status(), status.st_mode & S_IFMT == node.type,
          !node.isLink
        else {
          folder.realEntries[name] = nil
          continue
        }
        if node.edits.isEmpty { (node.status.st_mode, node.attributes) = (status.st_mode, nil) }
        guard node.isRegular else { continue }
        guard let store = node.store else {
          node.status = status
          continue
        }
        guard let contents = try? node.origin?.contents(), contents != node.realContents else {
          continue
        }
        store.replaceContents(with: contents)
        (node.realContents, node.status.st_mtim) = (contents, disk.now)
      }
    }
  }

  /// Takes everything back, and returns the changes that would bring about the present state again.
  func end() -> [RealChange] {
    showChanges()
    guard !disk.run.isOnlyRun else { return [] }
    var result: [RealChange] = []
    if disk.run.givesRealDiskItsState {
      result = zip(made, undoings).flatMap { change, undoing -> [RealChange] in
        guard let path = change.path else { return [change] }
        if case .remove = change { return [change] }
        let isOurs = if case .removeTree? = undoing.first { true } else { false }
        // Real work may have changed it since.
        return RealChange.remaking(path, whole: isOurs)
      }
    }
    for undoing in undoings.reversed() { Self.apply(undoing) }
    return result
  }

  static func apply(_ changes: [RealChange]) {
    for change in changes {
      do {
        try change.apply()
      } catch {
        let (what, why) = (
          change.path?.description ?? "the current folder", String(cString: strerror(error.code))
        )
        writeToStandardError(
          "warning: Stillwater could not make a run's change to \(what) on the real disk: \(why).\n"
        )
      }
    }
  }

  private func undoing(_ change: RealChange) -> [RealChange] {
    switch change {
    case .currentFolder: return RealPath.currentFolder.map { [.currentFolder($0)] } ?? []
    case .preference(let key, _, let isSynced):
      let old = stillwater_copy_real_default(address(of: key.name), address(of: key.app))
      return [
        .preference(
          key, old.map { Unmanaged.fromOpaque($0).takeRetainedValue() }, isSynced: isSynced)
      ]
    default: break
    }
    guard let path = change.path else { return [] }
    guard let status = try? path.status() else {
      return if case .folder = change { [.removeTree(path)] } else { [.remove(path)] }
    }
    if !isOfRealWork(path) {
      realDisk.restoredPaths.insert(path.cString)
    } else if case .remove = change {
      return []
    }
    if case .status = change { return [.status(path, .init(status, of: path))] }
    return RealChange.remaking(path, whole: false)
  }

  /// What real work has made is not put back when the run removes it, or every run would leave one behind.
  private func isOfRealWork(_ path: RealPath) -> Bool {
    guard let start = realDisk.startOfRealWork, !realDisk.restoredPaths.contains(path.cString)
    else { return false }
    return stillwater_real_birth(path.cString) > Int64(start.tv_sec) * 1_000_000_000
      + Int64(start.tv_nsec)
  }
}
