#if INTERPOSED
  import Testing

  extension Test {
    /// The same in every process.
    var key: String {
      "\(([id.moduleName] + stableNames).joined(separator: "/")) \(sourceLocation)"
    }

    /// The name of a private type has a part with an address in it, after a `$`.
    var stableNames: [String] { id.nameComponents.filter { !$0.utf8.contains(UInt8(ascii: "$")) } }

    /// The key of each of its cases, or `nil` if they cannot be read.
    var caseKeys: Set<String>? {
      let cases = Mirror(reflecting: self).descendant("testCasesState", "some", "evaluated")
      return (cases as? any Sequence<Test.Case>).map { Set($0.map(\.key)) }
    }
  }

  extension Test.Case {
    /// Swift Testing's own name for the arguments, which is not public. Equal arguments are numbered.
    var key: String {
      guard isParameterized,
        let parts = Mirror(reflecting: self).descendant("_kind", "parameterized").map(Mirror.init)
      else { return isParameterized ? "\(self)" : "" }
      let names = (parts.descendant("arguments") as? [Any] ?? []).map {
        String(
          decoding: Mirror(reflecting: $0).descendant("id", "bytes") as? [UInt8] ?? [],
          as: UTF8.self)
      }
      return "\(names) \(parts.descendant("discriminator") ?? 0)"
    }
  }
#endif
