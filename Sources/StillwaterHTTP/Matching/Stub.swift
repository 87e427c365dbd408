import Synchronization

/// A pattern and what to answer it with.
@available(Stillwater 1, *)
final class Stub: Sendable {
  typealias Responder = @Sendable (StubRequest) async throws -> StubResponse

  enum Source {
    case sequence([StubResponse])
    case closure(Responder)
  }

  let pattern: RequestPattern
  let location: SourceLine
  private let source: Source
  private let mustBeUsed: Bool
  private let useCount: Atomic<Int> = Atomic(0)

  init(
    _ pattern: RequestPattern, _ source: Source, at location: SourceLine, mustBeUsed: Bool = true
  ) {
    self.pattern = pattern
    self.source = source
    self.location = location
    self.mustBeUsed = mustBeUsed
  }

  var isUnused: Bool {
    mustBeUsed && useCount.load(ordering: .relaxed) == 0
  }

  /// Why the stub cannot work, if it cannot.
  var mistake: String? {
    guard case .sequence(let responses) = source else { return pattern.mistake }
    if responses.isEmpty { return "The stub has nothing to answer with: pass at least one reply." }
    return pattern.mistake ?? responses.lazy.compactMap(\.mistake).first
  }

  var warnings: [String] {
    guard case .sequence(let responses) = source else { return [] }
    return responses.flatMap(\.warnings)
  }

  func answer(_ request: StubRequest) -> StubServer.Answer {
    let turn: Int = useCount.add(1, ordering: .relaxed).oldValue
    switch source {
    case .sequence(let responses): return .response(responses[min(turn, responses.count - 1)])
    case .closure(let respond): return .closure(respond, request, location)
    }
  }
}
