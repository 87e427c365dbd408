/// A stored value that records each read and write, for a fake's property to forward to.
@available(Stillwater 1, *)
public final class PropertySpy<Value> {
  /// One call for each read of ``value``.
  public let reads: CallRecorder<Void>
  /// One call for each write to ``value``, with the new value as its argument.
  public let writes: CallRecorder<Value>
  /// Guarded by the lock of `writes`, so that it is always the last value recorded there.
  private var stored: Value

  /// Makes a property that starts as `value`. A `name` stands for it in failures and traces.
  public init(
    _ name: String? = nil, value: Value,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let origin: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    let name: String = name ?? "property@\(origin)"
    reads = CallRecorder(name: "\(name).get", origin: origin)
    writes = CallRecorder(name: "\(name).set", origin: origin)
    stored = value
  }

  /// The value. Each use is recorded, so a test should look at ``writes`` instead.
  public var value: Value {
    get {
      reads.locked { reads.record(()) }
      reads.traceCall(())
      return writes.locked { stored }
    }
    set {
      writes.replace(with: newValue) { (new: inout Value) in
        writes.record(new)
        swap(&stored, &new)
      }
      writes.traceCall(newValue)
    }
  }

  /// Forgets the reads and writes so far. The value stays.
  public func reset() {
    reads.reset()
    writes.reset()
  }

  /// Changes the value without recording a write.
  public func stub(returning value: Value) {
    writes.replace(with: value) { (new: inout Value) in swap(&stored, &new) }
  }
}

@available(Stillwater 1, *)
extension PropertySpy: @unchecked Sendable where Value: Sendable {}
