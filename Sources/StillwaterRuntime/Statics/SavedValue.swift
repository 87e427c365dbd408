import CInterpose

/// The value that a variable had as a search began.
///
/// Its type is not known, so it is kept as bytes, with a reference to each object that those point to.
/// That keeps the object alive, and makes an array or a string copy itself before a run changes it.
@available(Stillwater 1, *)
struct SavedValue {
  let variable: StaticTable.Variable
  /// False if it points to memory that is no Swift object, which a run may have freed.
  private(set) var canBeRestored: Bool = true
  private let saved: UnsafeRawPointer
  private var objects: [HeapObject] = []

  /// Copies the value to `saved`, which must outlive this.
  init?(of variable: StaticTable.Variable, in saved: UnsafeMutableRawPointer) {
    guard let bytes = variable.bytes.baseAddress else { return nil }
    (self.variable, self.saved) = (variable, UnsafeRawPointer(saved))
    stillwater_copy_bytes(saved, bytes, UInt(variable.bytes.count))
  }

  /// Whether it refers to an instance of a class, whose contents stay as a run leaves them.
  var holdsInstance: Bool {
    objects.contains { $0.type.flatMap(HeapObject.name)?.hasPrefix("$ss") == false }
  }

  var bytes: UnsafeRawBufferPointer { .init(start: saved, count: variable.bytes.count) }

  var hasChanged: Bool {
    variable.bytes.baseAddress.map {
      !stillwater_has_same_bytes($0, saved, UInt(variable.bytes.count))
    } == true
  }

  mutating func retainObjects() {
    for word in variable.bytes.words where HeapObject.mayBeOnHeap(word) {
      // An unowned reference, whose mangling is `Xo`, has a count of its own.
      guard let object = HeapObject(referredToBy: word), !variable.name.contains("Xovp") else {
        canBeRestored = false
        continue
      }
      _ = object.reference?.retain()
      objects.append(object)
    }
  }

  /// What the run has put in its place is never released, since a program never releases its statics.
  func restore() {
    guard canBeRestored, hasChanged, let bytes = variable.bytes.baseAddress else { return }
    retainAgain()
    stillwater_copy_bytes(bytes, saved, UInt(variable.bytes.count))
  }

  func retainAgain() {
    for object in objects { _ = object.reference?.retain() }
  }

  func releaseObjects() {
    guard !hasChanged else { return }
    for object in objects { object.reference?.release() }
  }
}
