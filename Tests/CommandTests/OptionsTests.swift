import Foundation
import StillwaterRuntime
import StillwaterSearch
import Testing

@testable import StillwaterCommand

@Suite struct OptionsTests {
  @Test(arguments: 0..<UInt64(40)) func aPrintedCommandSelectsItsTestAndNoOther(seed: UInt64) throws
  {
    var random = Generator(seed: seed)
    let letters = Array(#"ab.()[]{}$^*+?|\/'"` ;&é#!~"#)
    let draw = { String((0..<8).map { _ in letters[random.next(below: letters.count)] }) }
    let (name, path) = ("Tests.\(draw())", draw())
    let command = try Options(parsing: ["--package-path", path, "-c", "release"]).command(for: name)

    let script = #"stillwater() { shift; printf '%s\n' "$@"; }; "# + command
    let words = try Subprocess(running: ["/bin/sh", "-c", script], environment: [:]).output.split(
      separator: "\n")
    let options = try Options(parsing: words.map(String.init))
    #expect(options.packagePath == path && options.configuration == "release")
    #expect(options.selects(name))
    #expect(
      !options.selects(name + "x") && !options.selects("x" + name)
        && !options.selects(name.replacing(".", with: "x")))
  }

  @Test func aValueMayFollowAnEqualsSignAndASkipWins() throws {
    let options = try Options(parsing: [
      "--filter=Cache", "--filter", "Store", "--skip=slow", "--time=1.5m", "--", "--time",
    ])
    #expect(
      ["Cache/a", "Store/b", "Store/slow", "Other"].filter(options.selects) == [
        "Cache/a", "Store/b",
      ])
    #expect(options.time == .seconds(90) && options.buildOptions == ["--time"])
  }

  @Test(arguments: [
    ("6.1.2", "x86_64-unknown-linux-gnu", "6.2 or later"),
    ("6.3", "arm64-apple-macosx26.0", "Use Linux with glibc"),
    ("6.3", "x86_64-swift-linux-musl", "Use Linux with glibc"),
  ])
  func aToolchainThatCannotBeUsedIsRefused(version: String, triple: String, advice: String) {
    let info = """
      {"compilerVersion": "Swift version \(version)", "target": {"triple": "\(triple)"}, "paths": {"runtimeResourcePath": "/"}}
      """
    let refusal = #expect(throws: Refusal.self) { try SwiftToolchain(targetInfo: info) }
    #expect(refusal?.message.contains(advice) == true)
  }
}
