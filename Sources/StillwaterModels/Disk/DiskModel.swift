import CInterpose
import Glibc
import StillwaterRuntime
import StillwaterSearch

/// A run's disks: its own and its hosts'. It gives each call to the caller's, after a point.
final class DiskModel: Model {
  static let announcesUses: Bool = true
  /// In bytes, for one file and for all that a run writes.
  static let sizeLimit: Int = 2 << 30

  /// Libraries read these when they are first used, which only some runs would have a point for.
  private static let systemFolders: [String] = [
    "/usr/share/", "/usr/lib", "/etc/", "/var/db/", "/proc/", "/sys/",
  ]

  let openings: Openings
  private let run: RunHandle
  private var disks: [Int: Disk] = [:]
  private var exposure: Exposure?
  private var writtenCount: Int = 0
  private var temporaryNameCount: Int = 0
  /// Keeps the temporary names of this run from those of any other, should they get to the real disk.
  private lazy var salt: Int = .random(in: 0..<62 * 62 * 62 * 62)

  init(run: RunHandle) {
    self.run = run
    openings = Openings(run: run)
  }

  /// That of the caller's host.
  var disk: Disk {
    let number = run.boot?.host.number ?? 0
    disks[number] = disks[number] ?? Disk(in: run, isOfHost: number != 0)
    return disks[number] ?? self.disk
  }

  /// Performs a call on a path or a descriptor. Returns `nil` if it is to be made for real.
  func perform<Result>(
    _ name: StableID, on path: StillwaterPath, isWrite: Bool,
    _ body: (FileCall) throws(Errno) -> Result
  ) throws(Errno) -> Result? {
    guard let disk = disk(for: path, isWrite: isWrite) else { return nil }
    let isWatched =
      path.isDescriptor
      ? !isOfSystem(openings[path.folder]?.node) : !isOfSystem(path, isWrite: isWrite)
    let call = FileCall(
      disk: disk, openings: openings, isWatched: isWatched && !stillwater_is_in_section())
    var announce: (([NamedPoints.Use]) -> Void)?
    if stillwater_is_in_stream() {
      run.announce(.touch(.system))
    } else if isWatched && run.model(NamedPoints.self).areWanted {
      announce = run.model(NamedPoints.self).arrive(at: name) {
        guard let place = try? call.locate(path) else { return nil }
        return (
          place.node.map(disk.subject) ?? disk.subject(of: place.name, in: place.folder),
          isWrite ? .exclusive : .shared
        )
      }
      // Another step may have closed it meanwhile.
      if path.isDescriptor && path.folder != AT_FDCWD && openings[path.folder] == nil {
        throw Errno(EBADF)
      }
    }
    let result: Swift.Result<Result, Errno> = run.undisturbed {
      disk.uses = announce == nil ? nil : []
      if isWrite { disk.isChanged = true }
      defer { disk.uses.take().map { announce?($0) } }
      return Swift.Result { () throws(Errno) in try body(call) }
    }
    guard case .failure(.pastDiskLimit) = result else { return try result.get() }
    run.refuse(.diskLimit(Self.sizeLimit >> 30))
    throw Errno(ENOSPC)
  }

  /// Performs a use of one of the user's defaults, or with no key, of a whole suite. Returns false if it is to be real.
  func perform(
    _ name: StableID, onDefault key: Preferences.Key?, isWrite: Bool, _ body: (Disk) -> Void
  ) -> Bool {
    guard !(isWrite && run.process.ownsCallersWork) else { return false }
    let uses: [NamedPoints.Use] =
      key.map { [(disk.preferences.subject(of: $0, in: run), isWrite ? .exclusive : .shared)] }
      ?? []
    run.model(NamedPoints.self).arrive(at: name) { uses.first }(uses)
    if key == nil { run.announce(.unknownUse) }
    run.undisturbed { body(disk) }
    return true
  }

  func countWritten(_ count: Int) throws(Errno) {
    writtenCount += count
    if writtenCount > Self.sizeLimit { throw .pastDiskLimit }
  }

  /// The first two letters count up, so that a folder lists such files in the same order in every run.
  func nextTemporaryName() -> [CChar] {
    let letters = FileName("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz").bytes
    let (round, count) = temporaryNameCount.quotientAndRemainder(dividingBy: 62 * 62)
    temporaryNameCount += 1
    let number = count * 62 * 62 * 62 * 62 + (salt + round) % (62 * 62 * 62 * 62)
    return sequence(first: number) { $0 / 62 }.prefix(6).map { letters[$0 % 62] }.reversed()
  }

  /// Puts the test's files on the real disk, for a call that only that can answer.
  func expose(for call: String) throws(Errno) {
    guard run.boot == nil else {
      run.refuse(.realFileOnHost(call))
      throw Errno(EPERM)
    }
    realWorkWillStart()
  }

  // MARK: - The run

  func realWorkWillStart() {
    guard let own = disks[0] else { return }
    exposure = exposure ?? Exposure(of: own)
    exposure?.showChanges()
  }

  func realWorkDidProgress() {
    guard let own = disks[0] else { return }
    exposure = exposure ?? Exposure(of: own)
    exposure?.readChanges()
  }

  func hostsDidChange(_ event: HostEvent) {
    switch event {
    case .added(let host): disks[host.number] = disks[0].map(Disk.init(copying:))
    case .crashed(let host, _, .powerLoss):
      disks[host.number].flatMap(PowerLoss.init)?.perform(on: host)
    case .crashed: break
    case .restarted(let host):
      disks[host.number]?.currentFolder = nil
      disks[host.number]?.remount()
    }
  }

  func runDidEnd() {
    defer {
      openings.removeAll()
      for disk in disks.values { disk.discardContents() }
      (disks, exposure) = ([:], nil)
    }
    guard let own = disks[0] else { return }
    // What real work has made, the run may have removed since.
    if run.hasDoneRealWork { exposure = exposure ?? Exposure(of: own) }
    if own.isChanged || !own.preferences.changes.isEmpty || exposure?.hasMadeChanges == true {
      run.realDisk.hasChangingRuns = true
    }
    // A lazy singleton opens its file in only one run, so that run stands in for the plain one.
    let handOvers =
      run.isOfClosure && !run.realDisk.hasHadPlainRun ? openings.handOvers(on: own) : []
    let isPlain = run.givesRealDiskItsState || !handOvers.isEmpty
    // A default that is only in memory would be seen by whichever test this process runs next, and by no other.
    let changes = (exposure?.end() ?? (isPlain ? DiskDifference(of: own).changes : [])).filter {
      if case .preference(_, _, isSynced: false) = $0 { run.isOfClosure } else { true }
    }
    guard isPlain else { return }
    run.realDisk.hasHadPlainRun = true
    let all = changes + handOvers
    if !all.isEmpty { run.realDisk.commit = { Exposure.apply(all) } }
  }

  /// `nil` if the call is to be made for real.
  private func disk(for path: StillwaterPath, isWrite: Bool) -> Disk? {
    if path.isDescriptor && path.folder != AT_FDCWD {
      if let opening = openings[path.folder] { return opening.disk }
      if isWrite { ForeignDescriptor(path.folder, in: run)?.noteWrite() }
      return nil
    }
    // What a static makes only once in the process must be there for every later run.
    guard isWrite && run.process.ownsCallersWork && !isOfSystem(path, isWrite: true) else {
      return disk
    }
    realWorkWillStart()
    return nil
  }

  private func isOfSystem(_ path: StillwaterPath, isWrite: Bool) -> Bool {
    guard let name = path.name else { return false }
    let begins = { (folder: String) in strncmp(name, folder, folder.utf8.count) == 0 }
    return (begins("/dev/") && !begins("/dev/shm/"))
      || (!isWrite && Self.systemFolders.contains(where: begins))
  }

  private func isOfSystem(_ node: FileNode?) -> Bool {
    guard let node, node.store == nil, let origin = node.origin else { return false }
    return origin.cString.withUnsafeBufferPointer {
      isOfSystem(StillwaterPath(folder: AT_FDCWD, name: $0.baseAddress, flags: 0), isWrite: false)
    }
  }
}
