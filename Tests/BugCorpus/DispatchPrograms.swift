import Dispatch
import Stillwater

#if INTERPOSED
  let dispatchPrograms: [Program] = [
    Program("check then act") { _, isFixed in
      let cache = Cache(isAtomic: isFixed)
      DispatchQueue.concurrentPerform(iterations: 2) { _ in cache.loadIfMissing() }
      try require(cache.loadCount == 1, "the value was loaded twice")
    },
    Program("sync cycle", fails: .deadlock) { sim, isFixed in
      let first = DispatchQueue(label: "first")
      let second = DispatchQueue(label: "second")
      first.async { second.sync {} }
      second.async {
        if isFixed { first.async {} } else { first.sync {} }
      }
    },
  ]

  private final class Cache: @unchecked Sendable {
    private let queue = DispatchQueue(label: "cache")
    private let isAtomic: Bool
    private var loads = 0

    init(isAtomic: Bool) { self.isAtomic = isAtomic }

    var loadCount: Int { queue.sync { loads } }

    func loadIfMissing() {
      guard queue.sync(execute: { loads == 0 }) else { return }
      queue.sync {
        if !isAtomic || loads == 0 { loads += 1 }
      }
    }
  }
#else
  let dispatchPrograms: [Program] = []
#endif
