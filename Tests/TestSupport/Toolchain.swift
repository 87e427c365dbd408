import StillwaterRuntime
import XCTest

/// A distribution may strip its toolchain's libraries, as Debian does.
package let hasToolchainSymbols: Bool =
  SymbolTable.address(of: "$s6XCTest18XCTCurrentTestCaseAA0aD0CSgvp", beside: XCTestCase.self)
  != nil

// Swift 6.2's Testing has no warnings, `Test.cancel` or names for its tasks.
#if compiler(>=6.3)
  package let isSwift63OrLater: Bool = true
#else
  package let isSwift63OrLater: Bool = false
#endif
