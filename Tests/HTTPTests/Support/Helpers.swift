import StillwaterHTTP
import StillwaterRuntime
import TestSupport
import Testing

/// A URL under a name that is reserved, and so resolves nowhere.
func url(_ path: String) -> URL {
  URL(string: "http://api.invalid\(path)")!
}

func request(
  _ method: String, _ url: URL, body: String? = nil, headers: [String: String] = [:]
) -> URLRequest {
  var request = URLRequest(url: url)
  // In real time, a stub's closure may wait for longer than the usual minute behind the suite's other work.
  if Timeline.current == nil { request.timeoutInterval = generous / .seconds(1) }
  request.httpMethod = method
  request.httpBody = body.map { Data($0.utf8) }
  for (name, value) in headers { request.setValue(value, forHTTPHeaderField: name) }
  return request
}

extension Data {
  var text: String { String(decoding: self, as: UTF8.self) }
}

extension URLResponse {
  var status: Int { (self as? HTTPURLResponse)?.statusCode ?? 0 }

  func header(_ name: String) -> String? {
    (self as? HTTPURLResponse)?.value(forHTTPHeaderField: name)
  }
}

/// The status and body, or the error's code.
func outcome(_ data: Data?, _ response: URLResponse?, _ error: (any Error)?) -> String {
  if let error { return "error \((error as? URLError)?.code.rawValue ?? 0)" }
  return "\(response?.status ?? 0) \(data?.text ?? "nil")"
}

func failed(_ code: URLError.Code) -> String {
  "error \(code.rawValue)"
}

extension URLSession {
  func fetch(_ path: String) async -> String {
    await fetch(request("GET", url(path)))
  }

  func fetch(_ request: URLRequest) async -> String {
    do {
      let (data, response) = try await data(for: request)
      return outcome(data, response, nil)
    } catch {
      return outcome(nil, nil, error)
    }
  }

  /// The same through a completion handler. `start` resumes the task, and may do more.
  func fetchWithHandler(
    _ request: URLRequest, start: (URLSessionTask) -> Void = { $0.resume() }
  ) async -> String {
    await withCheckedContinuation { continuation in
      start(dataTask(with: request) { continuation.resume(returning: outcome($0, $1, $2)) })
    }
  }
}

/// Returns the warnings that `work` has given, and keeps them out of the test's output.
@discardableResult
func ignoringWarnings(_ work: () -> Void) -> [String] {
  let warnings = Log<String>()
  #if compiler(>=6.3)
    withKnownIssue(isIntermittent: true) {
      work()
    } matching: { issue in
      if issue.severity == .warning { warnings.add("\(issue.comments)") }
      return issue.severity == .warning
    }
  #else
    work()
  #endif
  return warnings.entries
}

/// Where a test's body runs.
enum Setting: CaseIterable {
  case real, simulated

  func run(_ body: @escaping @Sendable () async throws -> Void) async throws {
    switch self {
    case .real: try await body()
    case .simulated: await simulate { _ in try await body() }
    }
  }
}

/// A file that lasts as long as this value.
final class TemporaryFile: Sendable {
  let url: URL

  init(_ data: Data, extension suffix: String = "txt") throws {
    url = URL.temporaryDirectory.appending(path: "stillwater-\(UUID()).\(suffix)")
    try data.write(to: url)
  }

  convenience init(_ text: String) throws {
    try self.init(Data(text.utf8))
  }

  deinit { try? FileManager.default.removeItem(at: url) }

  func use<Value>(_ work: (URL) throws -> Value) rethrows -> Value {
    try withExtendedLifetime(self) { try work(url) }
  }
}
