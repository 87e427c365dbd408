extension String {
  /// As one word of a shell's.
  var quotedForShell: String {
    wholeMatch(of: /[A-Za-z0-9_.\/:+=,@-]+/) == nil ? "'\(replacing("'", with: #"'\''"#))'" : self
  }

  /// Without the characters that would steer a terminal, or that XML does not allow.
  var printable: String {
    let scalars = unicodeScalars.map { scalar in
      let isControl =
        scalar.properties.generalCategory == .control && scalar != "\n" && scalar != "\t"
      return isControl || (0xFFFE...0xFFFF).contains(scalar.value) ? "\u{FFFD}" : scalar
    }
    return String(UnicodeScalarView(scalars))
  }
}
