/// Whether Swift Testing has warnings, `Test.cancel` and names for its tasks. Swift 6.2 has none.
#if compiler(>=6.3)
  package let hasTesting63: Bool = true
#else
  package let hasTesting63: Bool = false
#endif
