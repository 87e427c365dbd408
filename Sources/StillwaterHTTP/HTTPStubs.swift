import Foundation
import Synchronization

/// A set of stubs that answers a real `URLSession`, so that no request reaches the network.
///
/// Stubs belong to this value alone, and tests that run in parallel cannot see each other's. Inside
/// a simulation, each reply is a step on the timeline and takes virtual time. Make the value inside
/// the body, so that every run starts afresh.
///
/// A request that no stub matches fails the test.
@available(Stillwater 1, *)
public final class HTTPStubs: Sendable {
  private let server: StubServer
  private let madeSession: Mutex<URLSession?> = Mutex(nil)

  /// Makes an empty set of stubs, with cookies and credentials of its own.
  public init(fileID: String = #fileID, filePath: String = #filePath, line: Int = #line) {
    server = StubServer(at: SourceLine(fileID: fileID, filePath: filePath, line: line))
    // A stub's closure that captures this value would otherwise keep a session open for each run.
    Timeline.current?.atEnd { [weak self] in
      self?.madeSession.withLock { (session: inout URLSession?) in session = nil }
    }
  }

  /// A session that only these stubs answer.
  public var session: URLSession {
    server.noteUse(by: Timeline.current)
    return madeSession.withLock { (session: inout URLSession?) in
      let made: URLSession = session ?? URLSession(configuration: configuration)
      session = made
      return made
    }
  }

  /// A new configuration whose sessions only these stubs answer.
  ///
  /// Change what you like, apart from `protocolClasses` and `connectionProxyDictionary`.
  public var configuration: URLSessionConfiguration {
    server.makeConfiguration()
  }

  /// Every request so far, in the order sent. A redirect or a retry is a request of its own.
  public var requests: [StubRequest] {
    server.requests
  }

  /// Answers each request that matches `pattern`. Where stubs overlap, the one added last wins.
  public func stub(
    _ pattern: RequestPattern, with response: StubResponse,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    stub(pattern, with: [response], fileID: fileID, filePath: filePath, line: line)
  }

  /// Answers matching requests with each of `responses` in turn, and then repeats the last.
  public func stub(
    _ pattern: RequestPattern, with responses: [StubResponse],
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    server.add(Stub(pattern, .sequence(responses), at: location))
  }

  /// Answers each matching request with what `respond` returns, which may take its time.
  ///
  /// Throw a `URLError` to fail the request. Any other error fails the test too. The closure's task
  /// is cancelled if the request is cancelled or times out.
  public func stub(
    _ pattern: RequestPattern,
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line,
    with respond: @escaping @Sendable (StubRequest) async throws -> StubResponse
  ) {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    server.add(Stub(pattern, .closure(respond), at: location))
  }

  /// Adds a stub for each method and URL in a HAR file. Entries for one URL reply in order.
  ///
  /// - Throws: ``StubFileError`` if the file cannot be read. No stub is added then.
  public func load(
    har file: URL, fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) throws {
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    for route: HARRoute in try StubFile.parse(file, with: HARRoute.all) {
      server.add(Stub(route.pattern, .sequence(route.responses), at: location, mustBeUsed: false))
    }
  }

  /// Fails the test for each stub that has answered no request, except those from a HAR file.
  public func expectAllStubsUsed(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    let unused: [Stub] = server.unusedStubs
    guard !unused.isEmpty else { return }
    let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
    reportFailure(.assertion, StubReport.unused(unused), at: location)
  }

  /// Makes these stubs answer `URLSession.shared` for the calling simulation, until its run ends.
  ///
  /// Other simulations, and tests outside one, are not affected.
  #if !os(Linux)
    @available(
      *, unavailable, message: "Apple's URLSession hides who sends a request. Inject `session`."
    )
  #endif
  public func interceptSharedSession(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    guard let timeline: Timeline = Timeline.current else {
      let message: String = """
        interceptSharedSession() works only in the body of `simulate` or `explore`, where a \
        request can be told from those of other tests. Move the call there, or inject `session`.
        """
      let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
      return reportFailure(.misuse, message, at: location)
    }
    SessionClaim.add(.sharedSession, for: timeline, server: server)
  }

  /// Makes these stubs answer every session that the calling simulation uses, until its run ends.
  ///
  /// A session keeps its own headers, timeouts and delegate. Other simulations, tests outside one
  /// and `sim.outside` are not affected. It needs interposition.
  #if !os(Linux)
    @available(
      *, unavailable, message: "Apple's URLSession hides who sends a request. Inject `session`."
    )
  #endif
  public func interceptAllSessions(
    fileID: String = #fileID, filePath: String = #filePath, line: Int = #line
  ) {
    guard let timeline: Timeline = Timeline.current, Timeline.controlsDispatch else {
      let message: String = """
        interceptAllSessions() works only in the body of `simulate` or `explore`, and with \
        interposition. Move the call there, or make the app's session from `configuration`.
        """
      let location: SourceLine = SourceLine(fileID: fileID, filePath: filePath, line: line)
      return reportFailure(.misuse, message, at: location)
    }
    SessionClaim.add(.allSessions, for: timeline, server: server)
  }
}
