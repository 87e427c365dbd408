import Foundation
import Stillwater
import Testing

/// Prints what another process must, or must not, repeat.
@Suite struct RandomValues {
  @Test func first() async { await printValues() }

  @Test(arguments: [1, 2]) func second(_: Int) async { await printValues() }

  private func printValues() async {
    await simulate { _ in
      print("numbers \(UInt64.random(in: 0 ... .max)) \(Array(Set("abcdefghij")))")
      print("uuid \(UUID())")
    }
  }
}
