#if canImport(FoundationNetworking)
  import Foundation
  import StillwaterRuntime

  /// Every internal of FoundationNetworking that the stubs lean on, with the reason.
  ///
  /// Its `URLProtocolClient` is enough for a small GET, and for little else.
  @available(Stillwater 1, *)
  struct SessionInternals: Sendable {
    /// `nil` if any of them is missing or has changed its type.
    static let shared: SessionInternals? = try? SessionInternals()

    /// Leads to the configuration, and so to the stubs.
    let session: StoredProperty
    /// Where a task is cancelled, and where the client expects to be called.
    let taskQueue: StoredProperty
    /// Guards the current request and the counts.
    let taskLock: StoredProperty
    /// The body of an upload, which is not in its request.
    let knownBody: StoredProperty
    /// What a task tells the app, and only the built-in protocols can set.
    let currentRequest: StoredProperty
    let error: StoredProperty
    let bytesSent: StoredProperty
    let bytesReceived: StoredProperty
    let bytesToSend: StoredProperty
    let bytesToReceive: StoredProperty
    /// Where the client looks for the whole body, and for the file of a download.
    let results: StoredProperty
    /// Lead to whether a task has a handler, and to the delegate of an async call.
    let registry: StoredProperty
    let behaviours: StoredProperty
    /// With `behaviours`, all that keeps a pending task alive.
    let tasks: StoredProperty
    let loadersTask: StoredProperty
    /// Let a run use `URLSession.shared` without touching what other tests use.
    let sessionQueue: StoredProperty
    let delegateQueue: StoredProperty
    /// Whether an async call is resumed on the task's queue, which can deadlock with its cancel.
    let callsHandlerInline: StoredProperty
    /// Whether a request's timeout of 60 seconds is the default or the app's choice.
    let isTimeoutSet: StoredProperty

    private struct Missing: Error {}

    private init() throws {
      func find(_ name: String, _ owner: Any.Type, _ type: Any.Type? = nil) throws -> StoredProperty
      {
        guard let property: StoredProperty = StoredProperty(name, of: owner, as: type) else {
          throw Missing()
        }
        return property
      }
      let task: Any.Type = URLSessionTask.self
      session = try find("session", task)
      taskQueue = try find("workQueue", task, DispatchQueue.self)
      taskLock = try find("syncQ", task, DispatchQueue.self)
      knownBody = try find("knownBody", task)
      currentRequest = try find("_currentRequest", task, URLRequest?.self)
      error = try find("error", task, (any Error)?.self)
      bytesSent = try find("_countOfBytesSent", task, Int64.self)
      bytesReceived = try find("_countOfBytesReceived", task, Int64.self)
      bytesToSend = try find("countOfBytesExpectedToSend", task, Int64.self)
      bytesToReceive = try find("countOfBytesExpectedToReceive", task, Int64.self)
      results = try find("properties", URLProtocol.self)
      registry = try find("taskRegistry", URLSession.self)
      behaviours = try find("behaviours", registry.type)
      tasks = try find("tasks", registry.type, [Int: URLSessionTask].self)
      loadersTask = try find("_task", URLProtocol.self, URLSessionTask?.self)
      sessionQueue = try find("workQueue", URLSession.self, DispatchQueue.self)
      delegateQueue = try find("delegateQueue", URLSession.self, OperationQueue.self)
      callsHandlerInline = try find("_callCompletionHandlerInline", task, Bool.self)
      isTimeoutSet = try find("isTimeoutIntervalSet", URLRequest.self, Bool.self)
      guard results.type is any KeyedByName.Type, behaviours.type is any KeyedByNumber.Type else {
        throw Missing()
      }
    }

    func setResult(_ name: String, to value: Any, in loader: URLProtocol) {
      (results.type as? any KeyedByName.Type)?.set(name, to: value, at: results.address(in: loader))
    }

    func forget(_ task: URLSessionTask, of loader: URLProtocol, in session: URLSession) {
      let owner: AnyObject = registry.value(in: session) as AnyObject
      for table: StoredProperty in [tasks, behaviours] {
        (table.type as? any KeyedByNumber.Type)?
          .remove(task.taskIdentifier, at: table.address(in: owner))
      }
      loadersTask.set(URLSessionTask?.none, in: loader)
    }

    func bodySource(of task: URLSessionTask) -> BodySource {
      guard let body: Any = Self.payload(of: knownBody.value(in: task)) else { return .delegate }
      switch Self.payload(of: body) {
      case let data as DispatchData: return .data(Data(data))
      case let file as URL: return .file(file)
      case let stream as InputStream: return .stream(stream)
      default: return .data(Data())
      }
    }

    /// The session's delegate if the task has no handler, or the one passed to an async call.
    func progressDelegate(of task: URLSessionTask, in session: URLSession) -> Any? {
      let table: Any = behaviours.value(in: registry.value(in: session) as AnyObject)
      guard let behaviour: Any = (table as? any KeyedByNumber)?.value(for: task.taskIdentifier)
      else { return nil }
      guard let handler: Any = Self.payload(of: behaviour) else { return session.delegate }
      return Mirror(reflecting: handler).children.dropFirst().first.flatMap {
        (delegate: Mirror.Child) in Self.payload(of: delegate.value)
      }
    }

    /// What an enum's case holds. An optional is an enum too.
    private static func payload(of value: Any) -> Any? {
      Mirror(reflecting: value).children.first?.value
    }
  }

  // These two reach into dictionaries whose key or value type has no name here.
  private protocol KeyedByName {
    static func set(_ name: String, to value: Any, at address: UnsafeMutableRawPointer)
  }

  private protocol KeyedByNumber {
    static func remove(_ number: Int, at address: UnsafeMutableRawPointer)
    func value(for number: Int) -> Any?
  }

  extension Dictionary: KeyedByName where Key: RawRepresentable<String>, Value == Any {
    fileprivate static func set(_ name: String, to value: Any, at address: UnsafeMutableRawPointer)
    {
      guard let key: Key = Key(rawValue: name) else { return }
      address.assumingMemoryBound(to: Self.self).pointee[key] = value
    }
  }

  extension Dictionary: KeyedByNumber where Key == Int {
    fileprivate static func remove(_ number: Int, at address: UnsafeMutableRawPointer) {
      address.assumingMemoryBound(to: Self.self).pointee[number] = nil
    }

    fileprivate func value(for number: Int) -> Any? {
      self[number]
    }
  }
#endif
