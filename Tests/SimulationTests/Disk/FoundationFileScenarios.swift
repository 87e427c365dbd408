#if INTERPOSED
  import Foundation
  import TestSupport

  private var manager: FileManager { .default }

  extension FileScenario {
    static let foundation: [FileScenario] = [
      .init("Data, written and read") {
        [try $0.write("new", to: "file"), $0.text("file"), $0.text("old"), $0.text("none")]
      },
      .init("an atomic write over a real file that is open") {
        let before = try FileHandle(forReadingFrom: $0.url("old"))
        try Data("next".utf8).write(to: $0.url("old"), options: .atomic)
        return [$0.text("alias"), try before.readToEnd()?.count ?? 0]
      },
      .init("a write in place, which an earlier reader sees") {
        let before = try FileHandle(forReadingFrom: $0.url("old"))
        let start = try before.read(upToCount: 2)
        try $0.write("0123456789", to: "old")
        return [
          start?.count ?? 0, String(decoding: try before.readToEnd() ?? Data(), as: UTF8.self),
        ]
      },
      .init("withoutOverwriting") { folder in
        ["old", "fresh"].map { name in
          attempt { try Data([1]).write(to: folder.url(name), options: .withoutOverwriting) }
        }
      },
      .init("a mapped read") {
        try $0.write(String(repeating: "m", count: 20_000), to: "big")
        return [try Data(contentsOf: $0.url("big"), options: .alwaysMapped).count]
      },
      .init("String and NSData") {
        try "é".write(toFile: $0["a"], atomically: true, encoding: .utf8)
        try NSData(data: Data([65])).write(toFile: $0["b"], options: .atomic)
        return [
          try String(contentsOfFile: $0["a"], encoding: .utf8),
          try NSData(contentsOfFile: $0["b"], options: []).length,
        ]
      },
      .init("names that Swift takes for equal") {
        try $0.write("one", to: "\u{e9}")
        return [check(access($0["e\u{301}"], F_OK)), check(unlink($0["\u{e9}"]))]
      },
      .init("nested folders") { folder in
        [false, true, true, false].map { flag in
          attempt {
            try manager.createDirectory(atPath: folder["a/b/c"], withIntermediateDirectories: flag)
          }
        }
      },
      .init("a listing of real and new entries") {
        try $0.write("", to: "tree/added")
        try manager.removeItem(atPath: $0["tree/leaf"])
        return try manager.contentsOfDirectory(atPath: $0["tree"]).sorted()
      },
      .init("removing a real tree") {
        [try manager.removeItem(atPath: $0["tree"]), manager.fileExists(atPath: $0["tree/leaf"])]
      },
      .init("a real tree, removed and made again") {
        try manager.removeItem(atPath: $0["tree"])
        try manager.createDirectory(atPath: $0["tree/inner"], withIntermediateDirectories: true)
        return [$0.text("tree/inner/deep")]
      },
      .init("copying a tree") { folder in
        try folder.write("new", to: "tree/inner/added")
        return (0..<2).map { _ in
          attempt { try manager.copyItem(atPath: folder["tree"], toPath: folder["copy"]) }
        }
      },
      .init("moving a real tree") {
        try manager.moveItem(atPath: $0["tree"], toPath: $0["moved"])
        try $0.write("changed", to: "moved/leaf")
        return [$0.text("moved/inner/deep"), $0.text("tree/leaf")]
      },
      .init("replaceItem") {
        try $0.write("draft", to: "draft")
        return [
          attempt { [url = $0.url] in
            try manager.replaceItem(at: url("old"), withItemAt: url("draft"), backupItemName: nil)
              != nil
          }
        ]
      },
      .init("an enumerator that skips") {
        try $0.write("", to: "tree/inner/added")
        let walk = manager.enumerator(at: URL(filePath: $0.path), includingPropertiesForKeys: nil)
        var names: [String] = []
        while let url = walk?.nextObject() as? URL {
          names.append("\(walk?.level ?? 0) \(url.lastPathComponent)")
          if url.lastPathComponent == "inner" { walk?.skipDescendants() }
        }
        return names.sorted()
          + (manager.enumerator(atPath: $0.path)?.allObjects.map { "\($0)" }.sorted() ?? [])
      },
      .init("attributes") {
        let date = Date(timeIntervalSince1970: 1_000)
        _ = manager.createFile(
          atPath: $0["f"], contents: Data([1, 2]), attributes: [.posixPermissions: 0o604])
        try manager.setAttributes([.modificationDate: date], ofItemAtPath: $0["f"])
        let found = try manager.attributesOfItem(atPath: $0["f"])
        return [
          FileAttributeKey.size, .type, .posixPermissions, .modificationDate, .referenceCount,
        ].map { "\(found[$0] ?? "")" }
      },
      .init("resource values and the volume") {
        try $0.write("12345", to: "f")
        let values = try $0.url("f").resourceValues(forKeys: [.fileSizeKey, .isRegularFileKey])
        return [
          values.fileSize ?? 0, values.isRegularFile ?? false,
          try manager.attributesOfFileSystem(forPath: $0["f"])[.systemSize] ?? 0,
        ]
      },
      .init("links, soft and hard") {
        try manager.createSymbolicLink(atPath: $0["way"], withDestinationPath: "tree/inner")
        try manager.linkItem(atPath: $0["old"], toPath: $0["twin"])
        try $0.write("both", to: "twin")
        return [
          $0.url("way/deep").resolvingSymlinksInPath().path, $0.text("old"), $0.text("way/../leaf"),
          $0.status("old").st_nlink,
        ]
      },
      .init("contentsEqual and isWritableFile") {
        try $0.write("real old", to: "same")
        return [
          manager.contentsEqual(atPath: $0["old"], andPath: $0["same"]),
          manager.isWritableFile(atPath: $0["same"]), manager.isExecutableFile(atPath: $0["same"]),
        ]
      },
      .init("a FileHandle that seeks, truncates and syncs") {
        let handle = try FileHandle(forUpdating: $0.url("old"))
        let end = try handle.seekToEnd()
        try handle.write(contentsOf: Data("!!!".utf8))
        try handle.truncate(atOffset: end + 1)
        try handle.synchronize()
        return [end, try handle.offset(), try handle.close()]
      },
      .init("streams") {
        let output = OutputStream(toFileAtPath: $0["old"], append: true)
        output?.open()
        let count = output?.write("more", maxLength: 4)
        output?.close()
        var (input, bytes) = (InputStream(fileAtPath: $0["old"]), [UInt8](repeating: 0, count: 64))
        input?.open()
        defer { input.take()?.close() }
        return [count ?? 0, input?.read(&bytes, maxLength: 64) ?? 0]
      },
      .init("hundreds of files") { folder in
        for index in 0..<200 { try folder.write("\(index)", to: "f\(index)") }
        return [(0..<200).allSatisfy { folder.text("f\($0)") == "\($0)" }]
      },
      .init("a DispatchIO channel") { folder in
        let (log, queue, done) = (
          Log<String>(), DispatchQueue(label: "replies"), DispatchSemaphore(value: 0)
        )
        let file = folder.open("channel", O_RDWR | O_CREAT)
        let channel = DispatchIO(type: .random, fileDescriptor: file.number, queue: queue) { _ in
          done.signal()
        }
        channel.setLimit(highWater: 4)
        channel.write(
          offset: 2, data: Array("abcdef".utf8).withUnsafeBytes(DispatchData.init), queue: queue
        ) { isDone, rest, error in
          if isDone { log.add("wrote \(rest?.count ?? -1) \(error)") }
          if isDone { done.signal() }
        }
        done.wait()
        for length in [3, Int.max] {
          channel.read(offset: 1, length: length, queue: queue) { isDone, data, error in
            log.add("read \(isDone) \(data?.count ?? -1) \(error)")
            if isDone { done.signal() }
          }
          done.wait()
        }
        channel.close()
        done.wait()
        file.close()
        return log.entries
      },
      .init("DispatchIO without a channel") { folder in
        let (log, done, file) = (
          Log<String>(), DispatchSemaphore(value: 0), folder.open("old", O_RDONLY)
        )
        DispatchIO.read(
          fromFileDescriptor: file.number, maxLength: 100, runningHandlerOn: .global()
        ) { data, error in
          log.add("\(String(decoding: data, as: UTF8.self)) \(error)")
          done.signal()
        }
        done.wait()
        return log.entries
      },
    ]
  }
#endif
