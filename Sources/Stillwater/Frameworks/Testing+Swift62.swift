// What Swift Testing gained in Swift 6.3.
#if compiler(<6.3)
  import Testing

  extension Issue {
    /// There are no warnings yet, and whether an issue is known is not public.
    var isFailure: Bool { Mirror(reflecting: self).descendant("knownIssueContext", "some") == nil }
  }

  extension SourceLocation {
    var filePath: String { _filePath }
  }
#endif
