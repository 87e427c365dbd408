/// Swift 6.3 crashes as it instruments this.
package struct Bitmap: ~Copyable {
  let words: UnsafeMutableBufferPointer<UInt>

  package func invert(_ index: Int) { words[index].negateBits() }
}

extension UInt {
  fileprivate mutating func negateBits() { self = ~self }
}
