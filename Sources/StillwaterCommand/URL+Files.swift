import Foundation

extension URL {
  var exists: Bool { FileManager.default.fileExists(atPath: path) }

  /// The last lines of a log, which may be of any size, without those that only count the steps of a build.
  var tail: String {
    let bytes = (try? Data(contentsOf: self, options: .alwaysMapped))?.suffix(32_000) ?? Data()
    return String(decoding: bytes, as: UTF8.self).split(separator: "\n").filter {
      $0.firstMatch(of: /^\[\d+\/\d+\]/) == nil
    }.suffix(100).joined(separator: "\n")
  }
}
