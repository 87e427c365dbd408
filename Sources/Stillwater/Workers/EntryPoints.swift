#if INTERPOSED
  import Foundation
  import Testing
  import XCTest

  // The functions through which a test program starts each framework. We define them, as we do the system's, and
  // forward to the real ones. That is the only way to know of a worker before any test is made.

  private let swiftTestingName: String =
    "$s7Testing19__swiftPMEntryPoint7passings5Int32VAA25__CommandLineArguments_v0VSg_tYaF"
  private let discoveryName: String = "$s7Testing4TestV7__store_4into8asTypeAtSbACyYaYbc_SvSVtFZ"
  private let xctestName: String =
    "$s6XCTest7XCTMain_9arguments9observerss5Int32VSayAA0A4CaseCm04testF5Class_SaySS_yAHKctG8allTeststG_SaySSGSayAA0A11Observation_pGSgtF"

  /// A function is its address and a context. A cast to a bare function would wrap it, so each is in a struct.
  private func real<Holder>(_ name: String) -> Holder {
    let next = UnsafeMutableRawPointer(bitPattern: -1)
    return unsafeBitCast((dlsym(next, name), 0), to: Holder.self)
  }

  // MARK: - Swift Testing

  private struct SwiftTesting: Sendable {
    /// An async function is known by a record, whose name ends in `Tu`.
    static let function: SwiftTesting = real(swiftTestingName + "Tu")
    let call: @Sendable (__CommandLineArguments_v0?) async -> CInt
  }

  private struct Discovery: Sendable {
    static let function: Discovery = real(discoveryName)
    let call:
      @Sendable (@escaping @Sendable () async -> Test, UnsafeMutableRawPointer, UnsafeRawPointer) ->
        Bool
  }

  @_silgen_name(
    "$s7Testing19__swiftPMEntryPoint7passings5Int32VAA25__CommandLineArguments_v0VSg_tYaF")
  package func runSwiftTesting(_ arguments: __CommandLineArguments_v0?) async -> CInt {
    guard let worker = SwiftTestingWorker.shared else {
      return Placement.isWorker
        ? EXIT_SUCCESS
        : await Placement.hostingSwiftTesting {
          await SwiftTesting.function.call(arguments)
        }
    }
    await worker.serve { _ = await SwiftTesting.function.call($0) }
  }

  @_silgen_name(
    "$s7Testing19__swiftPMEntryPoint7passings5NeverOAA25__CommandLineArguments_v0VSg_tYaF")
  package func runSwiftTestingAndExit(_ arguments: __CommandLineArguments_v0?) async -> Never {
    exit(await runSwiftTesting(arguments))
  }

  extension Test {
    /// The code that `@Test` and `@Suite` expand to calls this, with a function that makes the test. It must be a
    /// static method as the real one is: an optimized build sees both declarations, and crashes if they differ.
    @_silgen_name("$s7Testing4TestV7__store_4into8asTypeAtSbACyYaYbc_SvSVtFZ")
    package static func discover(
      _ make: @escaping @Sendable () async -> Test, into result: UnsafeMutableRawPointer,
      asTypeAt type: UnsafeRawPointer
    ) -> Bool {
      Discovery.function.call({ Placement.adjust(await make()) }, result, type)
    }
  }

  // MARK: - XCTest

  private struct XCTestMain {
    let call: ([XCTestCaseEntry], [String], [any XCTestObservation]?) -> CInt
  }

  @_silgen_name(
    "$s6XCTest7XCTMain_9arguments9observerss5Int32VSayAA0A4CaseCm04testF5Class_SaySS_yAHKctG8allTeststG_SaySSGSayAA0A11Observation_pGSgtF"
  )
  package func runXCTest(
    _ entries: [XCTestCaseEntry], arguments: [String], observers: [any XCTestObservation]?
  ) -> CInt {
    XCTestWorker(for: entries)?.serve()
    guard !Placement.isWorker else { return EXIT_SUCCESS }
    XCTestHost.willRun(entries, arguments: arguments)
    return (real(xctestName) as XCTestMain).call(entries, arguments, observers)
  }

  @_silgen_name(
    "$s6XCTest7XCTMain_9arguments9observerss5NeverOSayAA0A4CaseCm04testF5Class_SaySS_yAHKctG8allTeststG_SaySSGSayAA0A11Observation_pGtF"
  )
  package func runXCTestAndExit(
    _ entries: [XCTestCaseEntry], arguments: [String], observers: [any XCTestObservation]
  ) -> Never {
    exit(runXCTest(entries, arguments: arguments, observers: observers))
  }

  @_silgen_name(
    "$s6XCTest7XCTMain_9argumentss5NeverOSayAA0A4CaseCm04testE5Class_SaySS_yAGKctG8allTeststG_SaySSGtF"
  )
  package func runXCTestAndExit(_ entries: [XCTestCaseEntry], arguments: [String]) -> Never {
    exit(runXCTest(entries, arguments: arguments, observers: nil))
  }

  @_silgen_name("$s6XCTest7XCTMainys5NeverOSayAA0A4CaseCm04testD5Class_SaySS_yAFKctG8allTeststGF")
  package func runXCTestAndExit(_ entries: [XCTestCaseEntry]) -> Never {
    runXCTestAndExit(entries, arguments: CommandLine.arguments)
  }
#endif
