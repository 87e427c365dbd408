import Stillwater
import TestSupport
import Testing
import os.log

@Suite struct LoggingTests {
  /// The rows that `body` adds to the trace of a failure.
  private func rows(of body: @escaping @Sendable () -> Void) async -> [String] {
    let outcome = await Explorer(.fifo).run { _ in
      body()
      throw CancellationError()
    }
    return (outcome.failure?.trace ?? "").split(separator: "\n").compactMap {
      $0.firstMatch(of: /logs (.*?)(  +\S+\.swift:\d+)?$/).map { String($0.1) }
    }
  }

  @Test func aLineIsARowWithItsLevelAndCategory() async {
    let rows = await rows {
      let (logger, name) = (os.Logger(subsystem: "app", category: "sync"), "draft")
      logger.debug("saves \(name)")
      logger.critical("\(name, privacy: .private(mask: .hash)) is \(true, format: .answer)")
      Logger.disabled.error("nothing")
      Logger().log(
        "\(255, format: .hex(includePrefix: true, minDigits: 4)) \(0.5, format: .fixed(precision: 2))"
      )
      Logger().info("|\(name, align: .right(columns: 6), privacy: .public)|\(-7)")
    }
    #expect(
      rows == [
        "[debug] sync: saves draft", "[fault] sync: <private> is YES", "[notice] 0x00ff 0.50",
        "[info] | draft|-7",
      ])
  }

  @Test func aFormatStringTakesItsArguments() async {
    let rows = await rows {
      let log = OSLog(subsystem: "app", category: "net")
      os_log("%{public}@ took %.1f s, 100%%", log: log, type: .error, "GET", 1.25)
      os_log(.info, log: log, "%03ld %x %{private}s %@", 7, UInt8(255), "secret")
      os_log("%d", "text")
      os_log(.debug, "step \(2)")
    }
    #expect(
      rows == [
        "[error] net: GET took 1.2 s, 100%", "[info] net: 007 ff <private> <decode: missing data>",
        "[notice] text",
        "[debug] step 2",
      ])
  }

  @Test func outsideARunTextIsPrivateUnlessItIsMarked() async {
    let result = await #expect(processExitsWith: .success, observing: [\.standardErrorContent]) {
      let (name, path) = ("secret", "/home")
      Logger().error("\(name) \(path, privacy: .public) \(404)")
      os_log("%@ %{public}@ %d", name, path, 404)
    }
    let text = String(decoding: result?.standardErrorContent ?? [], as: UTF8.self)
    #expect(text.contains("[error] <private> /home 404\n[notice] <private> /home 404\n"))
  }

  @Test func aSignpostOnlyRunsItsWork() async {
    let rows = await rows {
      let signposter = OSSignposter(subsystem: "app", category: .pointsOfInterest)
      signposter.endInterval(
        "load", signposter.beginInterval("load", id: signposter.makeSignpostID()))
      os_signpost(.begin, log: .default, name: "load", "%d", 1)
      signposter.withIntervalSignpost("load") { os_log("inside") }
    }
    #expect(rows == ["[notice] inside"])
  }
}
