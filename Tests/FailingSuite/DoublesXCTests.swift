import XCTest

var doublesCases: [XCTestCaseEntry] { [] }
