/// The bytes that have reached one end of a connection, and that it has yet to read.
struct ReceiveBuffer {
  private var storage: [UInt8] = []
  private var start: Int = 0
  /// How many of them the program knows to be there. A read gives at least these.
  private var revealedCount: Int = 0
  /// How many have been read, and that number at the end of each delivery that has not been.
  private var readCount: Int = 0
  private var deliveryEnds: ArraySlice<Int> = []

  var count: Int { storage.count - start }

  mutating func append(_ bytes: [UInt8]) {
    if start > count { (storage, start) = (Array(storage[start...]), 0) }
    storage += bytes
    deliveryEnds.append(readCount + count)
  }

  mutating func reveal(_ count: Int) {
    revealedCount = max(revealedCount, count)
  }

  /// The lengths at which a read of `length` could have stopped, had the rest still been on its way.
  ///
  /// A long read is tried at a few: near each end, where headers and delimiters are, and between.
  func splits(ofRead length: Int) -> [Int] {
    let candidates =
      length <= 9
      ? Array(1..<max(1, length))
      : [1, 2, 3, length / 4, length / 2, length * 3 / 4, length - 2, length - 1]
    return Set(candidates).filter { $0 >= revealedCount }.sorted()
  }

  /// The first few of those lengths that loopback itself could give, which never cuts a small write.
  func splitsBetweenDeliveries(ofRead length: Int) -> [Int] {
    deliveryEnds.prefix(8).map { $0 - readCount }.filter {
      (max(1, revealedCount)..<max(1, revealedCount, length)).contains($0)
    }
  }

  func copy(_ length: Int, into message: Message) {
    storage[start..<start + length].withUnsafeBytes(message.fill)
  }

  mutating func remove(_ length: Int) {
    (start, readCount) = (start + length, readCount + length)
    deliveryEnds = deliveryEnds.drop { [readCount] in $0 <= readCount }
    revealedCount = max(0, revealedCount - length)
  }
}
