/// The descriptors that a run has opened. Any other is the outside world's.
struct DescriptorTable {
  private var entries: [Int32: (file: OpenFile, real: OpenDescriptor)] = [:]

  /// Each open file once, in the order of its first descriptor.
  var files: [OpenFile] {
    entries.sorted { $0.key < $1.key }.filter { $0.value.file.descriptor == $0.key }
      .map(\.value.file)
  }

  subscript(descriptor: Int32) -> OpenFile? { entries[descriptor]?.file }

  /// Whether the descriptor has been closed unseen, as by `fclose` or on a real thread.
  func isStale(_ descriptor: Int32) -> Bool {
    entries[descriptor]?.real.isStillOpen == false
  }

  mutating func add(_ descriptor: Int32, for file: OpenFile) {
    entries[descriptor] = (file, OpenDescriptor(descriptor))
    file.descriptors.append(descriptor)
  }

  mutating func remove(_ descriptor: Int32) {
    entries.removeValue(forKey: descriptor)?.file.descriptors.removeAll { $0 == descriptor }
  }
}
