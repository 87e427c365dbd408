import XCTest

var simulationCases: [XCTestCaseEntry] { [] }
