import CInterpose

/// How much the heap has grown. What a run puts in a fresh static is never freed, so that needs watching.
package struct Growth: Sendable {
  private let start: Int = stillwater_heap_size()

  package init() {}

  package var megabytes: Int { (stillwater_heap_size() - start) >> 20 }

  /// Measuring takes longer than a short run. So this looks only after some runs, which also makes it all but
  /// certain that two processes give the same answer after the same run.
  package func exceeds(megabytes limit: Int, afterRun count: Int) -> Bool {
    (count.nonzeroBitCount == 1 || count % 64 == 0) && megabytes > limit
  }
}
