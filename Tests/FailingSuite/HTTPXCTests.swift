import XCTest

var httpCases: [XCTestCaseEntry] { [] }
