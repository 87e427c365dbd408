#if INTERPOSED
  import CInterpose
  import Synchronization

  /// The operations that a run has queued, so that one which never starts is a leak.
  ///
  /// An `OperationQueue` tells Dispatch nothing about an operation that is not ready. But it makes a
  /// work item for each as it is added, and that item's group empties once it has run.
  final class Operations {
    static let advice: String = """
      An OperationQueue stops for good at an operation that an earlier run left unfinished, so give \
      each run a queue of its own.
      """
    private static let isFoundationCode: Mutex<[UInt: Bool]> = Mutex([:])

    private unowned(unsafe) let run: Run
    private var added: [(group: UnsafeMutableRawPointer, place: Place)] = []

    init(run: Run) {
      self.run = run
    }

    deinit {
      for (group, _) in added {
        stillwater_object_release(group)
      }
    }

    /// A step that stands for each operation which has not run, for a report to name.
    var pending: [Step] {
      added.filter { !stillwater_group_is_empty($0.group) }.map { (_, place: Place) in
        PendingOperation(in: run, place: place)
      }
    }

    /// `code` is the address of the work item's block.
    func addIfOperation(_ item: UnsafeMutableRawPointer, code: UInt) {
      guard Self.isInFoundation(code),
        let group: UnsafeMutableRawPointer = stillwater_work_item_group(item)
      else { return }
      stillwater_object_retain(group)
      added.append((group, .queued(stillwater_calling_frames())))
    }

    private static func isInFoundation(_ code: UInt) -> Bool {
      isFoundationCode.withLock { (answers: inout [UInt: Bool]) in
        if let answer: Bool = answers[code] { return answer }
        let answer: Bool = Toolchain.libraryName(holding: code) == "libFoundation.so"
        answers[code] = answer
        return answer
      }
    }
  }

  private final class PendingOperation: Step {
    private let origin: Place

    init(in run: Run, place: Place) {
      origin = place
      super.init(bookkeepingIn: run)
    }

    override var name: String? { "an operation" }
    override var place: Place { origin }
  }
#endif
