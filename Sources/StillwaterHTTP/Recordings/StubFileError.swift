import Foundation

/// Why a file of replies could not be read.
@available(Stillwater 1, *)
public struct StubFileError: Error, CustomStringConvertible, LocalizedError {
  /// The file.
  public let file: URL
  /// Where the trouble is, such as `line 3` or `log.entries[2]`, unless it is the whole file.
  public let place: String?
  /// What is wrong there.
  public let cause: String

  /// The file, the place and the cause.
  public var description: String {
    let name: String = file.isFileURL ? file.path : file.absoluteString
    return [name, place, cause].compactMap(\.self).joined(separator: ": ")
  }

  /// The same text as `description`.
  public var errorDescription: String? { description }
}

/// What a parser found wrong with its bytes. It knows no file.
@available(Stillwater 1, *)
struct FormatError: Error {
  let place: String?
  let cause: String

  init(at place: String? = nil, _ cause: String) {
    self.place = place
    self.cause = cause
  }
}
