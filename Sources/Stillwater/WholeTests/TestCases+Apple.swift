// Apple's XCTest has no way to make a fresh instance of a test case for each run.
#if !os(Linux)
  import XCTest

  /// Only for Linux.
  @available(
    *, unavailable, message: "Subclass XCTestCase, and wrap each test's body in `simulate`."
  )
  open class SimulatedTestCase: XCTestCase {}

  /// Only for Linux.
  @available(
    *, unavailable, message: "Subclass XCTestCase, and wrap each test's body in `explore`."
  )
  open class ExploredTestCase: XCTestCase {}
#endif
