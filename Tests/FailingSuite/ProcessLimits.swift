#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  // These pass. They count or limit what the whole process has, so each needs a process to itself.

  private func limit(_ resource: __rlimit_resource, to value: Int) {
    var limit = rlimit()
    getrlimit(Int32(resource.rawValue), &limit)
    limit.rlim_cur = min(limit.rlim_max, rlim_t(value))
    setrlimit(Int32(resource.rawValue), &limit)
  }

  private var mappedBytes: Int {
    let counts = (try? String(contentsOfFile: "/proc/self/statm", encoding: .utf8)) ?? ""
    return (Int(counts.prefix { $0 != " " }) ?? 0) * Int(getpagesize())
  }

  @Test func leavesThingsBehind() async throws {
    // The parent's other tests have files open, which this process has inherited.
    for descriptor in Int32(3)..<8_192 where fcntl(descriptor, F_GETFD) == 0 { close(descriptor) }
    limit(RLIMIT_NOFILE, to: 1_024)
    let (runs, path) = (isSanitizerOn ? 1_000 : 10_000, temporaryPath())
    defer { unlink(path) }
    nonisolated(unsafe) var lazyLog: FileHandle?
    try Data().write(to: URL(filePath: path))
    let outcome = await Explorer(.random, runs: runs).run(leftovers: .cancel) { sim in
      _ = sim.choose(from: [0, 1])
      lazyLog = try lazyLog ?? FileHandle(forWritingTo: URL(filePath: path))
      try lazyLog?.write(contentsOf: [1])
      let (pipe, file) = (Pipe(), try FileHandle(forReadingFrom: URL(filePath: path)))
      try #require(fopen(path, "r") != nil)
      Thread.detachNewThread {
        _ = RunLoop.current
        withExtendedLifetime((pipe, file)) { _ = pipe.fileHandleForReading.availableData }
      }
      var joinable = pthread_t()
      pthread_create(
        &joinable, nil, { _ in UnsafeMutableRawPointer(bitPattern: Int(sleep(60))) }, nil)
    }
    #expect(outcome.failure == nil && outcome.runs == runs, "\(outcome)")
    #expect(openDescriptorCount < 120)
    // The file has what one run wrote, and the handle that the first run opened is still good.
    try lazyLog?.write(contentsOf: [2])
    #expect(try Data(contentsOf: URL(filePath: path)) == Data([1, 2]))
    // Each stack that was kept would take 8 MB.
    #expect(isSanitizerOn || mappedBytes < 8 << 30)

    let forgetful = await Explorer(.random, runs: 2_000).run { sim in
      _ = sim.choose(from: [0, 1])
      try #require(open(path, O_RDONLY) >= 0)
    }
    #expect(forgetful.failure == nil, "\(forgetful)")
  }

  @Test(.explored(.random, runs: 1_500)) func crashesInCallsOnFiles() async {
    let (sim, path) = (Simulation.current, temporaryPath())
    let host = sim.host("a")
    sim.crashAnywhere(host)
    try? await host.run {
      for _ in 0..<20 { try Data([1]).write(to: URL(filePath: path)) }
    }
    #expect(openDescriptorCount < 120)
  }

  @Test func keepsAConnection() async {
    signal(SIGPIPE, SIG_DFL)
    var kept: Descriptor?
    let body: (Simulation) -> Void = { _ in
      kept = kept ?? Descriptor.connection().client
      kept?.write("x")
    }
    #expect(await failure(of: body) == nil)
    #expect(await failure(of: body)?.text.contains("an earlier run made") == true)
    #expect(kept?.write("x") == "ENOTCONN")

    let (reader, writer) = Descriptor.pipe()
    reader.close()
    #expect(await failure { _ in writer.write("x") }?.kind == .trapped)
  }

  @Test func portZeroIsTaken() async {
    func listenerPort() async -> UInt16 {
      var port: UInt16 = 0
      await simulate { _ in
        let listener = Descriptor.listener()
        port = listener.port
        listener.close()
      }
      return port
    }
    let (first, other) = (await listenerPort(), Descriptor.tcp())
    #expect(await listenerPort() == first)
    #expect(other.bind(port: first) == "EADDRINUSE")
    other.set(SO_REUSEADDR, to: Int32(1))
    #expect(other.bind(port: first) == "0" && listen(other.number, 1) == 0)
    #expect(await listenerPort() != first)
  }

  @Test(.serialized, arguments: [false, true]) func spinsForEver(isInLibrary: Bool) async throws {
    let failure = await failure(limits: .init(watchdog: .milliseconds(200))) { _ in
      if isInLibrary { _ = (String(repeating: "a", count: 80) + "!").contains(/^(a|a)*$/) }
      while true {}
    }
    #expect(failure?.kind == .blocked)
    // The process comes to rest, however long a busy machine takes to get there.
    var isAtRest = false
    for _ in 0..<300 where !isAtRest {
      let start = clock()
      try await Task.sleep(for: .milliseconds(100))
      isAtRest = clock() - start < 2_000
    }
    #expect(isAtRest)
  }

  /// Leaves room for small allocations, and for no stack of ours.
  private func expectNoThread(in body: @escaping @Sendable (Simulation) async throws -> Void) async
  {
    limit(RLIMIT_AS, to: mappedBytes + 7 << 20)
    let failure = await failure(of: body)
    limit(RLIMIT_AS, to: .max)
    #expect(
      failure?.text.contains("the system refused to make a thread") == true, "\(failure as Any)")
  }

  @MainActor @Test func hasNoThreadAtTheStart() async {
    await expectNoThread { _ in }
  }

  @Test func hasNoThreadForAStep() async {
    await simulate { _ in }
    await expectNoThread { sim in
      for _ in 0..<100 { DispatchQueue.global().async { sleep(1) } }
      await sim.advance(by: .seconds(1))
    }
    await simulate { _ in DispatchQueue.concurrentPerform(iterations: 10) { _ in sleep(1) } }
  }

  @Test func hasNoThreadForTheTest() async {
    await simulate { _ in }
    await expectNoThread { _ in Thread.detachNewThread {} }
  }
#endif
