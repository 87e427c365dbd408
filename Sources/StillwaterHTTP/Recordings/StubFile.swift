import Foundation

/// The one place that reads files for stubs.
@available(Stillwater 1, *)
enum StubFile {
  static let sizeLimit: Int = 256_000_000

  private static let types: [String: String] = [
    "css": "text/css", "csv": "text/csv", "gif": "image/gif", "htm": "text/html",
    "html": "text/html", "jpeg": "image/jpeg", "jpg": "image/jpeg", "js": "text/javascript",
    "json": "application/json", "pdf": "application/pdf", "png": "image/png",
    "svg": "image/svg+xml", "txt": "text/plain", "webp": "image/webp", "xml": "application/xml",
    "zip": "application/zip",
  ]

  static func type(of file: URL) -> String {
    types[file.pathExtension.lowercased()] ?? "application/octet-stream"
  }

  static func read(_ file: URL) throws -> Data {
    try naming(file) { try content(of: file) }
  }

  /// Hands `parse` the file's text as UTF-8, or its bytes if it is not all text, as a recorded image is not.
  static func parse<Value>(_ file: URL, with parse: (Data) throws -> Value) throws -> Value {
    try naming(file) {
      let bytes: Data = try content(of: file)
      if bytes.starts(with: [0x1F, 0x8B]) || bytes.starts(with: "PK\u{3}\u{4}".utf8) {
        throw FormatError("The file is compressed. Unpack it first.")
      }
      var encoding: String.Encoding = .utf8
      let text: String? = try? String(contentsOf: file, usedEncoding: &encoding)
      return try parse(text.map { (text: String) in Data(text.utf8) } ?? bytes)
    }
  }

  private static func content(of file: URL) throws -> Data {
    guard file.isFileURL else {
      throw FormatError("This is not a file URL. Make one with `URL(filePath:)`.")
    }
    let path: String = file.resolvingSymlinksInPath().path
    let attributes: [FileAttributeKey: Any] = try FileManager.default.attributesOfItem(atPath: path)
    // A pipe or a device has no size, and may have no end.
    guard attributes[.type] as? FileAttributeType == .typeRegular else {
      throw FormatError("This is a folder or a device, not a file.")
    }
    let size: Int = (attributes[.size] as? NSNumber)?.intValue ?? 0
    guard size <= sizeLimit else {
      throw FormatError(
        "The file has \(size) bytes, and the limit is 256 MB. Keep only what the test needs.")
    }
    return try Data(contentsOf: file)
  }

  private static func naming<Value>(_ file: URL, _ work: () throws -> Value) throws -> Value {
    do {
      return try work()
    } catch let error as FormatError {
      throw StubFileError(file: file, place: error.place, cause: error.cause)
    } catch CocoaError.fileReadNoSuchFile {
      throw StubFileError(file: file, place: nil, cause: "There is no such file.")
    } catch {
      throw StubFileError(file: file, place: nil, cause: error.localizedDescription)
    }
  }
}
