import CInterpose
import Foundation
import StillwaterRuntime
import StillwaterSearch

extension StillwaterDiskHooks {
  static var all: StillwaterDiskHooks {
    StillwaterDiskHooks(
      open: { run, path, flags, mode in
        var special: RealPath?
        let descriptor = call(
          "open", on: path, isWrite: flags & (O_ACCMODE | O_CREAT | O_TRUNC) != 0, in: run
        ) { call throws(Errno) in
          switch try ContentCalls(call).open(path, flags: flags, mode: mode) {
          case .descriptor(let descriptor): return Int(descriptor)
          case .special(let path): special = path
          }
          return 0
        }
        guard let special else { return descriptor }
        return result { () throws(Errno) in
          let descriptor = try Errno.check(Glibc.open(special.cString, flags, mode))
          RunHandle(at: run).model(PlainFiles.self).add(Int32(descriptor))
          return descriptor
        }
      },
      transfer: { run, descriptor, parts, count, offset, isWrite in
        let parts = UnsafeBufferPointer(
          start: parts?.assumingMemoryBound(to: iovec.self), count: max(0, Int(count)))
        return transferOnDisk(
          parts, through: descriptor, at: offset < 0 ? nil : Int(offset), isWrite: isWrite, in: run)
      },
      willUse: { run, descriptor, isWrite in
        _ = call("use", on: .opened(descriptor), isWrite: isWrite, in: run) { call throws(Errno) in
          call.disk.use(try call.node(at: .opened(descriptor)), isWrite ? .exclusive : .shared)
          return 0
        }
      },
      owns: { DiskModel.opening($1, in: $0) != nil },
      resize: { run, path, size in
        change("resize", path, in: run) { call throws(Errno) in
          try ContentCalls(call).resize(path, to: Int(size))
        }
      },
      sync: { run, descriptor in
        call("sync", on: .opened(descriptor), isWrite: false, in: run) { call throws(Errno) in
          try ContentCalls(call).sync(call.node(at: .opened(descriptor)))
          return 0
        }
      },
      syncAll: { syncFiles(in: $0) { _ in true } },
      syncMapping: { run, address in
        guard RunHandle(at: run).boot != nil, let number = fileNumber(mappedAt: address) else {
          return STILLWATER_FORWARD
        }
        return syncFiles(in: run) { $0.store?.realNumber == number }
      },
      makeFolder: { run, path, mode in
        change("makeFolder", path, in: run) { call throws(Errno) in
          try NameCalls(call).makeFolder(at: path, mode: mode)
        }
      },
      makeLink: { run, target, path in
        change("makeLink", path, in: run) { call throws(Errno) in
          try NameCalls(call).makeLink(to: FileName(cString: target), at: path)
        }
      },
      link: { run, source, path in
        change("link", path, in: run) { call throws(Errno) in
          try NameCalls(call).link(source, to: path)
        }
      },
      rename: { run, source, path, flags in
        change("rename", path, in: run) { call throws(Errno) in
          try NameCalls(call).rename(source, to: path, flags: flags)
        }
      },
      remove: { run, path in
        change("remove", path, in: run) { call throws(Errno) in try NameCalls(call).remove(path) }
      },
      readLink: { run, path, bytes, size in
        call("readLink", on: path, isWrite: false, in: run) { call throws(Errno) in
          let target = try NameCalls(call).readLink(at: path)
          bytes.update(from: target, count: min(size, target.count))
          return min(size, target.count)
        }
      },
      resolve: { run, path, bytes, wantsReal in
        call("resolve", on: path, isWrite: false, in: run) { call throws(Errno) in
          let whole = try NameCalls(call).resolve(path, wantsReal: wantsReal).cString
          guard whole.count <= PATH_MAX else { throw Errno(ENAMETOOLONG) }
          bytes.update(from: whole, count: whole.count)
          return 0
        }
      },
      enter: { run, path in
        change("enter", path, in: run) { call throws(Errno) in try NameCalls(call).enter(path) }
      },
      list: { run, descriptor, context, add in
        call("list", on: .opened(descriptor), isWrite: false, in: run) { call throws(Errno) in
          for entry in try NameCalls(call).list(.opened(descriptor)) {
            add(context, entry.name.cString, UInt64(entry.number), entry.type)
          }
          return 0
        }
      },
      nameUnused: { run, letters in
        guard let name = DiskModel.of(run)?.nextTemporaryName() else { return STILLWATER_FORWARD }
        letters.update(from: name, count: name.count)
        return 0
      },
      status: { run, path, status, birth in
        call("status", on: path, isWrite: false, in: run) { call throws(Errno) in
          let found = try StatusCalls(call).status(of: path)
          status.storeBytes(of: found.status, as: stat.self)
          birth?.storeBytes(of: found.birth, as: timespec.self)
          return 0
        }
      },
      access: { run, path, mode in
        call("access", on: path, isWrite: false, in: run) { call throws(Errno) in
          try StatusCalls(call).access(path, mode: mode)
          return 0
        }
      },
      setMode: { run, path, mode in
        change("setMode", path, in: run) { call throws(Errno) in
          try StatusCalls(call).setMode(of: path, to: mode)
        }
      },
      setOwner: { run, path, user, group in
        change("setOwner", path, in: run) { call throws(Errno) in
          try StatusCalls(call).setOwner(of: path, user: user, group: group)
        }
      },
      setTimes: { run, path, times in
        change("setTimes", path, in: run) { call throws(Errno) in
          try StatusCalls(call).setTimes(
            of: path, to: times?.assumingMemoryBound(to: timespec.self))
        }
      },
      attribute: { run, path, request in
        call(
          "attribute", on: path, isWrite: request.call == .set || request.call == .remove, in: run
        ) { call throws(Errno) in
          try StatusCalls(call).perform(request, on: path)
        }
      },
      expose: { run, name in
        result { () throws(Errno) in
          try DiskModel.of(run)?.expose(for: "`\(String(cString: name))`")
          RunHandle(at: run).noteRealEffect()
          return nil
        }
      },
      refuse: { run, name in
        RunHandle(at: run).refuse(.fileCall(String(cString: name)))
        return -Int(EPERM)
      },
      copyDefault: { run, name, app, result in
        var (key, value): (Preferences.Key, AnyObject??) = (Preferences.Key(name, of: app), nil)
        _ = DiskModel.of(run)?.perform(StableID("readDefault"), onDefault: key, isWrite: false) {
          value = $0.preferences[key]
        }
        RunHandle(at: run).note("reads the default \"\(key.name)\"")
        result.pointee = value?.map { Unmanaged.passRetained($0).toOpaque() }
        return value != nil
      },
      copyDefaults: { run, app, result in
        DiskModel.of(run)?.perform(StableID("readDefaults"), onDefault: nil, isWrite: false) {
          result.pointee = $0.preferences.copyAll(of: app)
        } == true
      },
      setDefault: { run, name, value, app in
        let key = Preferences.Key(name, of: app)
        return DiskModel.of(run)?.perform(StableID("setDefault"), onDefault: key, isWrite: true) {
          disk in
          disk.run.note("\(value == nil ? "removes" : "sets") the default \"\(key.name)\"")
          disk.preferences.set(
            .init(
              number: disk.unsynced?.nextNumber() ?? 0, key: key,
              value: value.map { Unmanaged.fromOpaque($0).takeUnretainedValue() }))
        } ?? true
      },
      syncDefaults: { run, app in
        DiskModel.of(run)?.perform(StableID("syncDefaults"), onDefault: nil, isWrite: true) {
          $0.preferences.sync(app)
        } ?? true
      })
  }
}

extension DiskModel {
  /// `nil` for a step that the watchdog has given up on. Its calls fail, since they must not reach real files.
  fileprivate static func of(_ run: RunHandle.Address) -> DiskModel? {
    RunHandle(at: run).wasGivenUp ? nil : RunHandle(at: run).model(DiskModel.self)
  }

  static func opening(_ descriptor: Int32, in run: RunHandle.Address) -> Opening? {
    RunHandle(at: run).wasGivenUp
      ? nil : RunHandle(at: run).modelIfUsed(DiskModel.self)?.openings[descriptor]
  }
}

extension StillwaterPath {
  fileprivate static func opened(_ descriptor: Int32) -> StillwaterPath {
    StillwaterPath(folder: descriptor, name: nil, flags: 0)
  }
}

func transferOnDisk(
  _ parts: UnsafeBufferPointer<iovec>, through descriptor: Int32, at offset: Int?, isWrite: Bool,
  in run: RunHandle.Address
) -> StillwaterCallResult {
  call(isWrite ? "write" : "read", on: .opened(descriptor), isWrite: isWrite, in: run) {
    call throws(Errno) in
    guard let opening = call.openings[descriptor] else { throw Errno(EBADF) }
    let count = try ContentCalls(call).transfer(
      parts, through: opening, at: offset, isWrite: isWrite)
    if isWrite { try call.run.model(DiskModel.self).countWritten(count) }
    return count
  }
}

/// Before a lock is taken on a file. It must be the run's own, or the lock would reach other processes.
func prepareToLock(_ descriptor: Int32, in run: RunHandle.Address) {
  _ = call("lock", on: .opened(descriptor), isWrite: false, in: run) { call throws(Errno) in
    let node = try call.node(at: .opened(descriptor))
    call.disk.use(node, .exclusive)
    _ = try call.openings.store(of: node, on: call.disk)
    return 0
  }
}

private func call(
  _ name: String, on path: StillwaterPath, isWrite: Bool, in run: RunHandle.Address,
  _ body: (FileCall) throws(Errno) -> Int
) -> StillwaterCallResult {
  guard let model = DiskModel.of(run) else {
    return path.isDescriptor ? STILLWATER_FORWARD : -Int(EIO)
  }
  return result { () throws(Errno) in
    try model.perform(StableID(name), on: path, isWrite: isWrite, body)
  }
}

private func change(
  _ name: String, _ path: StillwaterPath, in run: RunHandle.Address,
  _ body: (FileCall) throws(Errno) -> Void
) -> StillwaterCallResult {
  call(name, on: path, isWrite: true, in: run) { call throws(Errno) in
    try body(call)
    return 0
  }
}

private func syncFiles(in run: RunHandle.Address, where isWanted: (FileNode) -> Bool)
  -> StillwaterCallResult
{
  "/".withCString { root in
    call(
      "sync", on: StillwaterPath(folder: AT_FDCWD, name: root, flags: 0), isWrite: false, in: run
    ) { call in
      call.note("syncs")
      for node in call.disk.nodes where isWanted(node) {
        node.unsynced?.sync(node)
        if node.isFolder { call.disk.unsynced?.sync(entriesOf: node) }
      }
      return 0
    }
  }
}

/// The kernel's number for the file that is mapped at an address.
private func fileNumber(mappedAt address: UInt) -> ino_t? {
  let mappings = (try? FileHandle(forReadingAtPath: "/proc/self/maps")?.readToEnd()) ?? Data()
  for line in mappings.split(separator: UInt8(ascii: "\n")) {
    let fields = String(decoding: line, as: UTF8.self).split(separator: " ")
    let ends = fields[0].split(separator: "-").compactMap { UInt($0, radix: 16) }
    if (ends[0]..<ends[1]).contains(address) { return ino_t(fields[4]) }
  }
  return nil
}
