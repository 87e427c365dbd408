import Foundation

/// What interposition costs code that is in no simulation.
func measureOutside(_ size: Size) throws {
  let source: URL = URL(filePath: #filePath).deletingLastPathComponent()
    .appending(path: "OutsideWorkload.swift")
  let baseline: URL = FileManager.default.temporaryDirectory.appending(path: UUID().uuidString)
  defer { try? FileManager.default.removeItem(at: baseline) }
  #if DEBUG
    let optimization: String = "-Onone"
  #else
    let optimization: String = "-O"
  #endif
  try numbers(from: [
    "swiftc", optimization, "-swift-version", "6", "-parse-as-library", "-DBASELINE", source.path,
    "-o", baseline.path,
  ])

  let count: Int = size(500_000)
  var interposed: [[Double]] = []
  var plain: [[Double]] = []
  for _ in 0..<size.samples {
    interposed.append(try numbers(fromChild: "outside", count: count))
    plain.append(try numbers(from: [baseline.path, "\(count)"]))
  }
  let rows: [(name: String, target: Double)] = [
    ("`sync`", 1.1), ("`async`", 1.1), ("actor call", 1.1), ("`Date()`", 1.1),
    ("use of a variable", 1.15), ("`NSLock` section", 1.15), ("`Mutex` section", 1.15),
  ]
  for (index, (name, target)) in rows.enumerated() where size.wants(name) {
    Row(work: "A real \(name), outside", baseline: "nothing interposed", target: target)
      .report(interposed.map { $0[index] }, against: plain.map { $0[index] })
  }
}
