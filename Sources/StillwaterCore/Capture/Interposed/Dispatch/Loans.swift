#if INTERPOSED
  import CInterpose

  /// The permits that a run has taken from semaphores, and the times that it has suspended queues.
  ///
  /// A run that is frozen half way gives them back, since other tests may share those objects.
  final class Loans {
    enum Kind {
      case permit
      case suspension
    }

    /// Each object is retained while it is in here.
    private var open: [UnsafeMutableRawPointer: (kind: Kind, count: Int)] = [:]

    deinit {
      for object: UnsafeMutableRawPointer in open.keys {
        stillwater_object_release(object)
      }
    }

    /// A balance may go below zero, as when a signal comes before its wait.
    func add(_ change: Int, _ kind: Kind, of object: UnsafeMutableRawPointer) {
      if open[object] == nil { stillwater_object_retain(object) }
      open[object, default: (kind, 0)].count += change
      if open[object]?.count == 0 { forget(object) }
    }

    func forget(_ object: UnsafeMutableRawPointer) {
      if open.removeValue(forKey: object) != nil { stillwater_object_release(object) }
    }

    func giveAllBack() {
      for (object, loan) in open where loan.count > 0 {
        for _ in 0..<loan.count {
          switch loan.kind {
          case .permit: stillwater_semaphore_signal(object)
          case .suspension: stillwater_object_resume(object)
          }
        }
      }
    }
  }
#endif
