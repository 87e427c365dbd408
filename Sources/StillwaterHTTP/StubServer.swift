import Foundation
import StillwaterRuntime
import Synchronization

/// The state behind one `HTTPStubs`. Each session's configuration holds it, so no registry is needed.
@available(Stillwater 1, *)
final class StubServer: Sendable {
  /// What the server does about one request.
  enum Answer {
    case response(StubResponse)
    case closure(Stub.Responder, StubRequest, SourceLine)
  }

  private struct State {
    var table: StubTable = StubTable()
    var requests: [StubRequest] = []
    var latest: TimelineLink?
  }

  /// Of a configuration's properties, only this dictionary takes an object and is seldom replaced.
  private static let configurationKey: String = "org.stillwater.stubs"

  let location: SourceLine
  let owner: TestOwner = TestOwner()
  /// Where requests arrive and timers fire outside a simulation.
  let queue: DispatchQueue = DispatchQueue(label: "org.stillwater.http")
  /// Holds the cookies and credentials that all of this server's sessions share.
  private let defaults: URLSessionConfiguration = .ephemeral
  private let state: Mutex<State> = Mutex(State())

  init(at location: SourceLine) {
    self.location = location
    defaults.urlCache = nil
    defaults.protocolClasses = [StubProtocol.self]
  }

  static func behind(_ configuration: URLSessionConfiguration) -> StubServer? {
    configuration.connectionProxyDictionary?[configurationKey] as? StubServer
  }

  func makeConfiguration() -> URLSessionConfiguration {
    noteUse(by: Timeline.current)
    let configuration: URLSessionConfiguration =
      defaults.copy() as? URLSessionConfiguration ?? .ephemeral
    configuration.connectionProxyDictionary = [Self.configurationKey: self]
    return configuration
  }

  var requests: [StubRequest] {
    state.withLock { (state: inout State) in state.requests }
  }

  var unusedStubs: [Stub] {
    state.withLock { (state: inout State) in state.table.all }.filter(\.isUnused)
  }

  /// The run that last used the stubs, or else the one that made them, while it lasts.
  var activeTimeline: Timeline? {
    let timeline: Timeline? =
      state.withLock { (state: inout State) in state.latest?.timeline } ?? owner.timeline
    return timeline?.hasEnded == false ? timeline : nil
  }

  func noteUse(by timeline: Timeline?) {
    owner.noteUse()
    guard let timeline else { return }
    #if !os(Linux)
      let message: String = """
        Apple's URLSession loads on threads that a run cannot follow. Use HTTPStubs in a test that \
        is not simulated, or run this one on Linux.
        """
      fail(.misuse, message, at: location, in: timeline)
    #endif
    state.withLock { (state: inout State) in state.latest = timeline.link }
  }

  func add(_ stub: Stub) {
    noteUse(by: Timeline.current)
    if let mistake: String = stub.mistake {
      return reportFailure(.misuse, mistake, at: stub.location)
    }
    for warning: String in stub.warnings { reportWarningOnce(warning, at: stub.location) }
    state.withLock { (state: inout State) in state.table.add(stub) }
  }

  /// Adds a request to `requests`, and returns its place there.
  func record(_ request: StubRequest) -> Int {
    state.withLock { (state: inout State) in
      state.requests.append(request)
      return state.requests.count - 1
    }
  }

  /// Finds the stub for a recorded request. Predicates run here, with no lock held.
  func answer(requestAt index: Int, in timeline: Timeline?) -> Answer {
    var request: StubRequest = state.withLock { (state: inout State) in state.requests[index] }
    let address: Address = Address(request.url)
    let candidates: StubTable.Candidates = state.withLock { (state: inout State) in
      state.table.candidates(for: address)
    }
    let match: Stub? = candidates.first { (stub: Stub) in
      stub.pattern.accepts(request, at: address)
    }
    guard let stub: Stub = match else {
      guard let local: LocalServer = timeline.flatMap({ LocalServer(at: request.url, in: $0) })
      else { return refuse(request, in: timeline) }
      return .closure(local.respond, request, location)
    }
    request.pathParameters = stub.pattern.pathParameters(in: address)
    state.withLock { (state: inout State) in state.requests[index] = request }
    return stub.answer(request)
  }

  /// Fails the run that sent a request, or else the owner of the stubs.
  func fail(_ kind: Finding.Kind, _ message: String, at line: SourceLine, in timeline: Timeline?) {
    reportFailure(kind, message, at: line, blaming: .owner(owner, sending: timeline))
  }

  private func refuse(_ request: StubRequest, in timeline: Timeline?) -> Answer {
    let stubs: [Stub] = state.withLock { (state: inout State) in state.table.all }
    fail(.assertion, StubReport.unmatched(request, among: stubs), at: location, in: timeline)
    let error: URLError = URLError(.resourceUnavailable, "No stub matches \(request)", request.url)
    return .response(.failure(error))
  }
}
