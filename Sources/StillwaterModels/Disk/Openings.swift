import Glibc
import StillwaterRuntime

/// The descriptors that a run has for the files of its disks, and the stores behind them.
final class Openings: ModelBase {
  /// This many files that are not open may keep their descriptors.
  private static let idleLimit: Int = 64

  private var table: [Int32: Opening] = [:]
  /// The nodes whose stores may have a descriptor, oldest first.
  private var recent: [FileNode] = []

  subscript(descriptor: Int32) -> Opening? { table[descriptor].flatMap { $0.isOpen ? $0 : nil } }

  /// A file that is only read, and that the run has not changed, is opened for real.
  func open(_ node: FileNode, on disk: Disk, flags: Int32) throws(Errno) -> Int32 {
    let descriptor: Int32
    if node.store == nil, let origin = node.origin, flags & (O_ACCMODE | O_TRUNC) == O_RDONLY {
      descriptor = Int32(try Errno.check(Glibc.open(origin.cString, flags & ~(O_CREAT | O_EXCL))))
    } else {
      descriptor = try store(of: node, on: disk).open(with: flags)
    }
    add(Opening(descriptor, flags: flags, of: node, on: disk))
    return descriptor
  }

  func noteCopy(_ copy: Int32, of opening: Opening) {
    add(Opening(copy, flags: opening.flags, of: opening.node, on: opening.disk))
    table[copy]?.subject = offsetSubject(of: opening)
  }

  func offsetSubject(of opening: Opening) -> NamedPoints.Subject {
    opening.subject = opening.subject ?? run.model(NamedPoints.self).makeSubject()
    return opening.subject ?? offsetSubject(of: opening)
  }

  /// The node's store, which is first made from the real file. Whoever has that open gets the store in its place.
  func store(of node: FileNode, on disk: Disk) throws(Errno) -> FileStore {
    if node.store?.hasDescriptor != true { noteUse(of: node) }
    if let store = node.store { return store }
    guard node.status.st_size <= DiskModel.sizeLimit else { throw .pastDiskLimit }
    node.realContents = node.isRegular ? try node.origin?.contents() : nil
    let store = FileStore(holding: node.realContents ?? [])
    node.store = store
    if disk.unsynced != nil && node.isRegular {
      node.unsynced = UnsyncedWrites(over: node.realContents ?? [])
    }
    for opening in node.openings where opening.isOpen {
      let (number, replacement) = (opening.descriptor, try store.open(with: opening.flags))
      if node.isRegular { lseek(replacement, lseek(number, 0, SEEK_CUR), SEEK_SET) }
      RealDescriptor(number: replacement).move(to: number)
      add(
        Opening(number, flags: opening.flags, of: node, on: disk),
        stream: run.model(PlainFiles.self).stream(of: number))
    }
    return store
  }

  /// What it takes for the descriptors that are still open, as a lazy singleton's may be, to go on with the real files.
  func handOvers(on disk: Disk) -> [RealChange] {
    table.values.filter {
      $0.isOpen && $0.disk === disk && $0.node.isRegular && $0.node.store != nil
        && !$0.node.isRemoved
    }.map {
      .descriptor(
        OpenDescriptor($0.descriptor), $0.node.path, flags: $0.flags,
        offset: lseek($0.descriptor, 0, SEEK_CUR))
    }
  }

  func removeAll() {
    (table, recent) = ([:], [])
  }

  private func add(_ opening: Opening, stream: UnsafeMutableRawPointer? = nil) {
    table[opening.descriptor] = opening
    opening.node.openings = opening.node.openings.filter(\.isOpen) + [opening]
    run.model(PlainFiles.self).add(opening.descriptor, stream: stream, isReal: false)
  }

  private func noteUse(of node: FileNode) {
    if recent.count >= Self.idleLimit,
      let index = recent.firstIndex(where: { !$0.openings.contains(where: \.isOpen) })
    {
      recent.remove(at: index).store?.putAside()
    }
    recent.append(node)
  }
}

extension Errno {
  /// No error of the system's. It stands for a run whose files have become too large to keep.
  static let pastDiskLimit: Errno = Errno(-1)
}
