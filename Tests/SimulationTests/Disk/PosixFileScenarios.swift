#if INTERPOSED
  import Foundation
  import TestSupport

  extension FileScenario {
    static let posix: [FileScenario] = [
      .init("errors of open") { folder in
        let calls = [
          ("none", O_RDONLY), ("old", O_CREAT | O_EXCL), ("alias", O_CREAT | O_EXCL),
          ("old/x", O_RDONLY), ("old/", O_RDONLY),
          ("tree", O_WRONLY), ("old", O_DIRECTORY), ("alias", O_NOFOLLOW), ("none/x", O_CREAT),
          ("none/", O_CREAT),
          (String(repeating: "n", count: 300), O_CREAT),
        ]
        return calls.map { check(folder.open($0, $1).number) }
      },
      .init("a descriptor's mode") {
        let (reader, writer, folder) = (
          $0.open("old", O_RDONLY), $0.open("old", O_WRONLY), $0.open("tree", O_RDONLY)
        )
        defer { for file in [reader, writer, folder] { file.close() } }
        return [
          reader.write("x"), writer.read(), folder.read(), check(ftruncate(reader.number, 0)),
          fcntl(writer.number, F_GETFL) & O_ACCMODE,
        ]
      },
      .init("appending, offsets and holes") {
        let (tail, file) = ($0.open("f", O_WRONLY | O_CREAT | O_APPEND), $0.open("f", O_RDWR))
        let copy = Descriptor(dup(file.number))
        defer { for file in [tail, file, copy] { file.close() } }
        return [
          pwrite(file.number, "far", 3, 10), tail.write("end"), file.write("ab"), copy.write("cd"),
          lseek(file.number, 0, SEEK_CUR),
        ]
      },
      .init("a file that is removed while it is open") {
        let file = $0.open("old", O_RDWR)
        defer { file.close() }
        var status = stat()
        return [
          check(unlink($0["old"])), file.write("R"), file.read(), fstat(file.number, &status),
          status.st_nlink, $0.text("alias"),
        ]
      },
      .init("errors of rename") { folder in
        mkdir(folder["empty"], 0o755)
        let pairs = [
          ("old", "tree"), ("tree", "old"), ("empty", "tree"), ("tree", "tree/inner/x"),
          ("none", "x"), ("old", "old"), ("tree", "empty"),
        ]
        return pairs.map { check(rename(folder[$0], folder[$1])) }
      },
      .init("two real files change places") { folder in
        [("old", "spare"), ("tree/leaf", "old"), ("spare", "tree/leaf")].map {
          check(rename(folder[$0], folder[$1]))
        }
      },
      .init("renameat2") { folder in
        [1, 2].map { flags in
          withCString(folder["old"]) { from in
            withCString(folder["tree"]) { check(callC("renameat2", -100, from, -100, $0, flags)) }
          }
        }
      },
      .init("errors of removing") { folder in
        ["tree", "old", "none", "alias", "tree/.", "tree/inner/.."].flatMap {
          [check(rmdir(folder[$0])), check(unlink(folder[$0]))]
        }
      },
      .init("links that dangle and loop") {
        symlink("target", $0["dangling"])
        symlink("loop", $0["loop"])
        try $0.write("through", to: "dangling")
        return [
          $0.text("target"), check($0.open("loop", O_RDONLY).number),
          check(symlink("x", $0["old"])), $0.status("loop").st_size,
        ]
      },
      .init("calls relative to a folder") {
        mkdir($0["made"], 0o700)
        let folder = $0.open("made", O_DIRECTORY)
        defer { folder.close() }
        rename($0["made"], $0["renamed"])
        return [
          check(mkdirat(folder.number, "sub", 0o750)),
          check(renameat(folder.number, "../old", folder.number, "sub/old")),
          check(fsync(folder.number)), check(unlinkat(folder.number, "sub", AT_REMOVEDIR)),
        ]
      },
      .init("realpath") {
        symlink($0["tree/inner"], $0["way"])
        var buffer = [CChar](repeating: 0, count: Int(PATH_MAX))
        return [
          realpath($0["way/..//./leaf"], &buffer).map { String(cString: $0) } ?? "",
          realpath($0["way/none"], &buffer) == nil,
        ]
      },
      .init("temporary names") {
        var (file, folder) = (Array($0["fXXXXXX"].utf8CString), Array($0["dXXXXXX"].utf8CString))
        let descriptor = Descriptor(mkstemp(&file))
        defer { descriptor.close() }
        return [
          descriptor.write("t"), mkdtemp(&folder) != nil, check(rename(file, $0["f"])),
          check(rename(folder, $0["d"])),
        ]
      },
      .init("a file with no name, linked later") {
        let file = $0.open("tree", O_WRONLY | O_DIRECTORY | 0o20_000_000)
        defer { file.close() }
        return [
          file.write("hidden"),
          check(
            linkat(
              AT_FDCWD, "/proc/self/fd/\(file.number)", AT_FDCWD, $0["shown"], AT_SYMLINK_FOLLOW)),
        ]
      },
      .init("stdio") {
        guard let output = fopen($0["old"], "a"), let both = fopen($0["new"], "w+x") else {
          return []
        }
        defer { fclose(both) }
        fputs("\nline", output)
        let before = $0.text("old")
        fclose(output)
        fputs("abc\ndef", both)
        fseek(both, 4, SEEK_SET)
        return [
          before, $0.text("old"), fgetc(both), ftell(both), check(fsync(fileno(both))),
          fopen($0["new"], "wx") == nil,
        ]
      },
      .init("fdopen and dprintf") {
        let file = $0.open("f", O_WRONLY | O_CREAT)
        withVaList([7]) { _ = vdprintf(file.number, "%d", $0) }
        guard let stream = fdopen(file.number, "w") else { return [] }
        return [fputs("up", stream) >= 0, fclose(stream)]
      },
      .init("a shared mapping") {
        let file = $0.open("old", O_RDWR)
        guard let bytes = mmap(nil, 8, PROT_READ | PROT_WRITE, MAP_SHARED, file.number, 0) else {
          return []
        }
        defer { munmap(bytes, 8) }
        pwrite(file.number, "W", 1, 1)
        file.close()
        bytes.storeBytes(of: bytes.load(fromByteOffset: 1, as: UInt8.self), as: UInt8.self)
        return [check(msync(bytes, 8, MS_SYNC)), $0.text("old")]
      },
      .init("locks") { folder in
        ["old", "tree"].map { name in
          let (first, second) = (folder.open(name, O_RDONLY), folder.open(name, O_RDONLY))
          defer { second.close() }
          let held = [flock(first.number, LOCK_EX), flock(second.number, LOCK_SH | LOCK_NB)].map(
            check)
          flock(first.number, LOCK_UN)
          first.close()
          return held + [check(flock(second.number, LOCK_EX | LOCK_NB))]
        }
      },
      .init("truncate and allocate") {
        let file = $0.open("f", O_WRONLY | O_CREAT)
        defer { file.close() }
        return [
          check(truncate($0["old"], 4)), check(truncate($0["tree"], 0)),
          posix_fallocate(file.number, 0, 9), $0.status("f").st_size,
        ]
      },
      .init("modes") {
        [
          check(chmod($0["alias"], 0o500)), check(access($0["old"], X_OK)),
          check(access($0["old"], W_OK)), check(chmod($0["tree"], 0o711)),
        ]
      },
      .init("glob and scandir") {
        try $0.write("", to: "tree/lid")
        var (found, list) = (glob_t(), UnsafeMutablePointer<UnsafeMutablePointer<dirent>?>?.none)
        glob($0["*/l*"], 0, nil, &found)
        defer { globfree(&found) }
        let count = scandir($0["tree"], &list, nil, nil)
        for index in 0..<Int(count) { free(list?[index]) }
        free(list)
        return (0..<found.gl_pathc).compactMap {
          found.gl_pathv[Int($0)].map { String(cString: $0) }
        }
          + [count]
      },
      .init("nftw, removing as it goes") {
        try $0.write("", to: "tree/inner/added")
        let visit: @convention(c) (UnsafePointer<CChar>) -> Int32 = { remove($0) }
        return [
          withCString($0["tree"]) { callC("nftw", $0, unsafeBitCast(visit, to: Int.self), 8, 9) }
        ]
      },
      .init("extended attributes") { folder in
        withCString(folder["old"]) { path in
          withCString("user.tag") { name in
            guard callC("setxattr", path, name, name, 4, 0) == 0 else { return [] }
            return [
              callC("getxattr", path, name, 0, 0), callC("listxattr", path, 0, 0),
              check(callC("setxattr", path, name, name, 4, 1)),
            ]
          }
        }
      },
      .init("a system call by its number") { folder in
        let (unlinkat, mkdirat) = (isARM ? 35 : 263, isARM ? 34 : 258)
        return [
          withCString(folder["old"]) { callC("syscall", unlinkat, -100, $0, 0) },
          withCString(folder["d"]) { callC("syscall", mkdirat, -100, $0, 0o755) },
        ]
      },
      .init("devices, and what the kernel makes up") {
        symlink("/dev/null", $0["sink"])
        let sink = $0.open("sink", O_WRONLY)
        defer { sink.close() }
        return [
          sink.write("x"), try String(contentsOfFile: "/proc/self/comm", encoding: .utf8),
          openDescriptorCount < .max,
        ]
      },
      .init("a Unix socket in a new folder") {
        mkdir($0["run"], 0o700)
        let (server, client) = (Descriptor.unix(), Descriptor.unix())
        defer { for end in [server, client] { end.close() } }
        return [
          server.call(bind, path: $0["run/s"]), listen(server.number, 1),
          client.call(connect, path: $0["run/s"]), check(unlink($0["run/s"])),
        ]
      },
    ]

    /// A few dozen calls on a handful of names, so that they often meet.
    static func random(seed: UInt64) -> FileScenario {
      FileScenario("seed \(seed)") { folder in
        var state = seed &* 0x9e37_79b9_7f4a_7c15 | 1
        func next(_ limit: Int) -> Int {
          state = state &* 6_364_136_223_846_793_005 &+ 1
          return Int(state >> 33) % limit
        }
        let names = [
          "old", "alias", "tree", "tree/leaf", "tree/inner", "tree/inner/deep", "a", "b", "a/leaf",
          "a/inner", "b/x",
        ]
        return (0..<30).map { step in
          let (first, second) = (names[next(names.count)], names[next(names.count)])
          let result: String
          switch next(10) {
          case 0, 1:
            let file = folder.open(
              first, O_WRONLY | O_CREAT | [O_APPEND, O_TRUNC, O_EXCL][next(3)])
            result = file.number < 0 ? check(-1) : file.write("\(step)")
            file.close()
          case 2: result = check(mkdir(folder[first], 0o755))
          case 3: result = check(remove(folder[first]))
          case 4, 5, 6: result = check(rename(folder[first], folder[second]))
          case 7: result = check(link(folder[first], folder[second]))
          case 8: result = check(symlink(folder[first], folder[second]))
          default: result = folder.text(first)
          }
          return "\(step) \(first) \(second): \(result)"
        }
      }
    }
  }

  #if arch(arm64)
    private let isARM = true
  #else
    private let isARM = false
  #endif
#endif
