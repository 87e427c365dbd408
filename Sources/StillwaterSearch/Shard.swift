/// One of several machines that split a search between them.
package struct Shard: Equatable, Sendable {
  package static let whole: Shard = Shard(index: 0, count: 1)

  /// From zero.
  package let index: Int
  package let count: Int

  package init(index: Int, count: Int) {
    (self.index, self.count) = (index, count)
  }

  /// How many of the whole search's runs fall to this shard.
  package func share(of runs: Int) -> Int {
    runs / count + (index < runs % count ? 1 : 0)
  }

  /// The place in the whole search of this shard's run number `run`, both from zero.
  package func place(ofRun run: Int) -> Int {
    run * count + index
  }
}
