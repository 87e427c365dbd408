/// All that decides which runs a search makes of a given body.
package struct SearchRecipe: Equatable, Sendable {
  package enum Method: Hashable, Sendable {
    case portfolio, random, pos, pileUp
    case pct(depth: Int)
    case exhaustive(bound: Int?)
  }

  package var method: Method
  package var seed: UInt64
  package var shard: Shard = .whole
  /// Whether it switches at points, as well as at suspensions and blocking calls.
  package var isInsideSteps: Bool
  /// How late ready work may be, in nanoseconds.
  package var drift: Int64

  package init(_ method: Method, seed: UInt64, isInsideSteps: Bool, drift: Int64) {
    (self.method, self.seed, self.isInsideSteps, self.drift) = (method, seed, isInsideSteps, drift)
  }

  package var isExhaustive: Bool {
    if case .exhaustive = method { true } else { false }
  }

  /// The search that one of its `Legs` is. The first is the search itself.
  package func leg(_ runs: Range<Int>) -> SearchRecipe {
    var leg = self
    if runs.lowerBound > 0 { leg.seed = Generator.value(at: runs.lowerBound, seed: ~seed) }
    return leg
  }

  package func makeStrategy(sharing: Sharing?, feedback: Feedback?) -> any SearchStrategy {
    let sampler = { (method: any SamplingMethod) in
      Sampler(
        method, attention: sharing == nil ? .none : .shared, seed: seed, shard: shard,
        feedback: feedback)
    }
    return switch method {
    case .portfolio: Sampler(seed: seed, shard: shard, sharing: sharing, feedback: feedback)
    case .random: sampler(RandomWalk())
    case .pct(let depth): sampler(PCT(depth: depth))
    case .pos: sampler(POS())
    case .pileUp: sampler(PileUp())
    case .exhaustive(let bound): Exhaustive(bound: bound, shard: shard, sharing: sharing)
    }
  }

  // MARK: - In a token

  /// A token stores a method's index in this list, so a new one goes at its end.
  private static func methods(with argument: Int) -> [Method] {
    [.portfolio, .random, .pos, .pileUp, .pct(depth: argument)]
      + [.exhaustive(bound: nil), .exhaustive(bound: argument)]
  }

  var numbers: [UInt64] {
    let argument =
      switch method {
      case .pct(let number), .exhaustive(let number?): number
      default: 0
      }
    let index = Self.methods(with: argument).firstIndex(of: method) ?? 0
    return [seed, UInt64(drift)]
      + [index, argument, shard.index, shard.count, isInsideSteps ? 1 : 0].map(UInt64.init)
  }

  init?(numbers: ArraySlice<UInt64>) {
    let small = numbers.dropFirst(2).map { Int(Int32(clamping: $0)) }
    guard small.count == 5, small[2] < small[3], let seed = numbers.first,
      let method = Self.methods(with: small[1]).dropFirst(small[0]).first
    else { return nil }
    let drift = Int64(clamping: numbers[numbers.startIndex + 1])
    self.init(method, seed: seed, isInsideSteps: small[4] == 1, drift: drift)
    shard = Shard(index: small[2], count: small[3])
  }
}
