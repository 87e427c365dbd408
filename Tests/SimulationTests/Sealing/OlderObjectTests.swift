#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// Dispatch's sources and channels that were made before the run, beside those made in it.
  @Suite struct OlderObjectTests {
    enum Use: CaseIterable {
      case start, merge, cancel, setHandler

      /// Makes a source, and returns the use of it that leads to `handler`.
      func prepare(_ handler: @escaping @Sendable () -> Void) -> (
        any DispatchSourceProtocol, () -> Void
      ) {
        let source = DispatchSource.makeUserDataAddSource()
        if self == .cancel { source.setCancelHandler(handler: handler) }
        if self == .start || self == .merge { source.setEventHandler(handler: handler) }
        if self == .start { source.add(data: 1) } else { source.activate() }
        let use = {
          switch self {
          case .start: source.resume()
          case .merge: source.add(data: 1)
          case .cancel: source.cancel()
          case .setHandler: source.setCancelHandler(handler: handler)
          }
        }
        return (source, use)
      }
    }

    @Test(arguments: Use.allCases, [false, true])
    func aUseThatLeadsToAHandlerIsCapturedOrReported(_ use: Use, isOlder: Bool) async {
      let calls = Log<Int>()
      let older = isOlder ? use.prepare { calls.add(1) } : nil
      let failure = await failure { sim in
        let (source, perform) = older ?? use.prepare { calls.add(1) }
        perform()
        await sim.settle()
        source.cancel()
      }
      #expect(failure?.kind == (isOlder ? .escaped : nil))
      #expect(failure?.text.contains("made before the run") ?? (calls.entries == [1]))
    }

    @Test func cancellingAnOlderSourceWithNoHandlerForItIsHarmless() async {
      let timer = DispatchSource.makeTimerSource()
      timer.activate()
      await simulate { _ in timer.cancel() }
      #expect(timer.isCancelled)
    }

    @Test func aWriteOnAnOlderChannelIsNotMade() async {
      let (reader, writer) = Descriptor.pipe()
      let (closed, done) = AsyncStream<Never>.makeStream()
      let channel = DispatchIO(type: .stream, fileDescriptor: writer.number, queue: .global()) {
        _ in
        done.finish()
      }
      let failure = await failure { _ in
        let data = [UInt8]("line".utf8).withUnsafeBytes { DispatchData(bytes: $0) }
        channel.write(offset: 0, data: data, queue: .global()) { _, _, _ in }
      }
      #expect(failure?.kind == .escaped)
      channel.close()
      for await _ in closed {}
      #expect(!reader.hasInput)
      for end in [reader, writer] { end.close() }
    }
  }
#endif
