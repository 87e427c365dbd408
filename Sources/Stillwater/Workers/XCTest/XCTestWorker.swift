#if INTERPOSED
  import Dispatch
  import Foundation
  import StillwaterWorkers
  import Synchronization
  import XCTest

  /// Takes the place of XCTest's main function in a worker, and performs the tests that it is asked for.
  final class XCTestWorker: XCTestObservation {
    /// Is XCTest's current test case, which every assertion needs. An instance of the user's class would have made
    /// its stored properties outside any run.
    private final class StandIn: SimulatedTestCase {
      var perform: (StandIn) -> Void = { _ in }

      override func invokeTest() { perform(self) }
    }

    private let service: WorkerService
    private let entries: [XCTestCaseEntry]
    /// The class whose `setUp` has been called, and whose `tearDown` has not.
    private var currentClass: XCTestCase.Type?

    /// `nil` unless this process is a worker for XCTest.
    init?(for entries: [XCTestCaseEntry]) {
      guard let service = WorkerService.shared, service.framework == .xctest else { return nil }
      (self.service, self.entries) = (service, entries)
    }

    func serve() -> Never {
      if service.briefing.purpose == .rollCall { answerRollCall() }
      XCTestObservationCenter.shared.addTestObserver(self)
      let next = Mutex<Errand?>(nil)
      let hasCome = DispatchSemaphore(value: 0)
      service.listen { errand in
        next.withLock { $0 = errand }
        hasCome.signal()
      }
      while true {
        hasCome.wait()
        guard let errand = next.withLock({ $0 }) else { break }
        perform(errand)
        errand.end()
      }
      currentClass?.tearDown()
      exit(EXIT_SUCCESS)
    }

    func testCase(
      _ testCase: XCTestCase, didFailWithDescription description: String, inFile filePath: String?,
      atLine lineNumber: Int
    ) {
      let location = filePath.map { Record.Location(fileID: $0, filePath: $0, line: lineNumber) }
      service.errand?.record(Record(comments: [description], at: location))
    }

    private func answerRollCall() -> Never {
      for (index, (type, tests)) in entries.enumerated() {
        for (method, _) in tests {
          let name = "\(String(reflecting: type))/\(method)"
          var entry = TestEntry(name: name, selection: [name], location: .unknown)
          entry.cases = [CaseKey(test: "\(index)", arguments: method)]
          if let own = type as? SimulatedTestCase.Type {
            entry.mode = own.realTests.contains(method) ? .real : .timeline
          }
          service.list(entry)
        }
      }
      exit(EXIT_SUCCESS)
    }

    private func perform(_ errand: Errand) {
      let entry = entries.dropFirst(Int(errand.key.test) ?? .max).first
      guard let type = entry?.testCaseClass,
        let (name, closure) = entry?.allTests.first(where: { $0.0 == errand.key.arguments })
      else { return errand.conclude(.cannotRun("a worker has other tests than the test program")) }
      if currentClass != type {
        currentClass?.tearDown()
        type.setUp()
        currentClass = type
      }
      errand.begin()
      let standIn = StandIn(name: name, testClosure: closure)
      standIn.perform = { standIn in
        let test = TestMethod(type: type, name: name, closure: closure)
        let skip = test.search(recordingIn: standIn) { session in
          errand.whenCancelled { session.settings.cancel() }
        }.skip
        if let skip { errand.record(Record(skip)) }
      }
      standIn.run()
    }
  }

  extension Record {
    fileprivate init(_ skip: XCTSkip) {
      let parts = Mirror(reflecting: skip)
      let file = parts.descendant("sourceLocation", "some", "file") as? String
      let line = parts.descendant("sourceLocation", "some", "line") as? UInt ?? 0
      self.init(
        .skip(explanation: parts.descendant("explanation") as? String),
        comments: skip.message.map { [$0] } ?? [],
        at: file.map { Location(fileID: $0, filePath: $0, line: Int(line)) })
    }
  }
#endif
