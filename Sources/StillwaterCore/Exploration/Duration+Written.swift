@available(Stillwater 1, *)
extension Duration {
  /// Reads a time such as `250ms`, `90s`, `10m` or `8h`.
  package init?(written text: String) {
    let seconds: [Substring: Double] = ["ms": 0.001, "s": 1, "m": 60, "h": 3_600]
    guard let (_, digits, unit) = text.wholeMatch(of: /\s*([0-9.]{1,9})\s*([a-z]+)\s*/)?.output,
      let number = Double(digits), let length = seconds[unit]
    else { return nil }
    self = .seconds(number * length)
  }
}
