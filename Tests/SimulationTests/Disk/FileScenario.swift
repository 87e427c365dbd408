#if INTERPOSED
  import Foundation
  import TestSupport
  import Testing

  /// Calls on the files of a folder, whose results are compared between the real disk and a run's.
  struct FileScenario: Sendable, CustomTestStringConvertible {
    let testDescription: String
    let run: @Sendable (Folder) throws -> [Any]

    init(_ name: String, _ run: @escaping @Sendable (Folder) throws -> [Any]) {
      (testDescription, self.run) = (name, run)
    }

    func result(in folder: Folder) -> String {
      "\(attempt { try run(folder) })".replacingOccurrences(of: folder.path, with: "")
    }
  }

  /// A temporary folder. It begins with the file `old`, the link `alias` to it, and the folder `tree`.
  struct Folder {
    let path = temporaryPath()

    init() throws {
      try FileManager.default.createDirectory(
        atPath: self["tree/inner"], withIntermediateDirectories: true)
      for name in ["old", "tree/leaf", "tree/inner/deep"] { try write("real \(name)", to: name) }
      try FileManager.default.createSymbolicLink(atPath: self["alias"], withDestinationPath: "old")
    }

    subscript(name: String) -> String { "\(path)/\(name)" }
    func url(_ name: String) -> URL { URL(filePath: self[name]) }

    func write(_ text: String, to name: String) throws { try Data(text.utf8).write(to: url(name)) }

    func text(_ name: String) -> String {
      "\(attempt { String(decoding: try Data(contentsOf: url(name)), as: UTF8.self) })"
    }

    func open(_ name: String, _ flags: Int32) -> Descriptor {
      Descriptor(Glibc.open(self[name], flags | O_CLOEXEC, 0o640))
    }

    func status(_ name: String) -> stat {
      var status = stat()
      lstat(self[name], &status)
      return status
    }

    /// Everything in it, with its mode and contents.
    var listing: [String] {
      ((try? FileManager.default.subpathsOfDirectory(atPath: path)) ?? []).sorted().map { name in
        let mode = status(name).st_mode
        let target = try? FileManager.default.destinationOfSymbolicLink(atPath: self[name])
        return
          "\(name) \(String(mode, radix: 8)) \(target ?? (mode & S_IFMT == S_IFREG ? text(name).debugDescription : ""))"
      }
    }

    func remove() { try? FileManager.default.removeItem(atPath: path) }
  }

  /// The value, or the code of the error.
  func attempt(_ work: () throws -> Any) -> Any {
    do { return try work() } catch { return "error \((error as NSError).code)" }
  }

  /// `ok`, or the name of the error.
  func check(_ result: some BinaryInteger) -> String {
    result < 0 ? Descriptor.name(of: errno) : "ok"
  }
#endif
