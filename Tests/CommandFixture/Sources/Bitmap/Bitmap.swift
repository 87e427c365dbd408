/// Swift 6.3 crashes as it instruments this.
public struct Bitmap: ~Copyable {
  let words: UnsafeMutableBufferPointer<UInt>

  public func invert(_ index: Int) { words[index].negateBits() }
}

extension UInt {
  fileprivate mutating func negateBits() { self = ~self }
}
