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

  /// Hands `parse` the file's bytes with no byte order mark, and in UTF-8 if they were wider.
  static func parse<Value>(_ file: URL, with parse: (Data) throws -> Value) throws -> Value {
    try naming(file) { try parse(narrowed(content(of: file))) }
  }

  /// Undoes what editors and PowerShell do to a text file's encoding.
  static func narrowed(_ data: Data) throws -> Data {
    if data.starts(with: [0xEF, 0xBB, 0xBF]) { return Data(data.dropFirst(3)) }
    if data.starts(with: [0x1F, 0x8B]) || data.starts(with: "PK\u{3}\u{4}".utf8) {
      throw FormatError("The file is compressed. Unpack it first.")
    }
    guard let encoding: String.Encoding = wideEncoding(of: data) else { return data }
    guard let text: String = String(data: data, encoding: encoding) else {
      throw FormatError("The file begins as UTF-16 or UTF-32 but is not valid. Save it as UTF-8.")
    }
    return Data(text.utf8.dropFirst(text.unicodeScalars.first == "\u{FEFF}" ? 3 : 0))
  }

  /// Both formats begin with ASCII, so zero bytes show a wide encoding that has no mark.
  private static func wideEncoding(of data: Data) -> String.Encoding? {
    guard data.count >= 4 else { return nil }
    let start: [UInt8] = Array(data.prefix(4))
    switch (start[0], start[1], start[2], start[3]) {
    case (0xFF, 0xFE, 0, 0), (1..., 0, 0, 0): return .utf32LittleEndian
    case (0, 0, 0xFE, 0xFF), (0, 0, 0, 1...): return .utf32BigEndian
    case (0xFF, 0xFE, _, _), (1..., 0, 1..., 0): return .utf16LittleEndian
    case (0xFE, 0xFF, _, _), (0, 1..., 0, 1...): return .utf16BigEndian
    default: return nil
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
