#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing

  /// The C library's other clocks and sources of randomness.
  @Suite(.serialized) struct ClockAndEntropyTests {
    @Test func everyWallClockIsVirtual() async {
      await simulate { sim in
        await sim.advance(by: .seconds(90))
        var (standard, atomic) = (timespec(), timespec())
        timespec_get(&standard, TIME_UTC)
        clock_gettime(CLOCK_TAI, &atomic)
        var old = (0, 0)
        withUnsafeMutableBytes(of: &old) { _ = callC("ftime", Int(bitPattern: $0.baseAddress)) }
        let now = Int(Date().timeIntervalSince1970)
        #expect(standard.tv_sec == now && atomic.tv_sec == now && old.0 == now)
      }
    }

    @Test(arguments: [
      "clock", "times", "getrusage", "getentropy", "getrandom", "urandom", "fopen", "rand",
      "drand48",
    ]) func eachRunReadsTheSame(from source: String) async {
      var readings: [[Int]] = []
      for _ in 0..<2 {
        await simulate { _ in
          readings.append([Self.read(source), Self.read(source)])
          sleep(1)
          readings[readings.count - 1].append(Self.read(source))
        }
      }
      #expect(readings[0] == readings[1])
      #expect(Set(readings[0]).count > 1)
    }

    @Test func aSeedGivesTheRealNumbers() async {
      @Sendable func numbers() -> [Int] { ["rand", "drand48", "rand"].map(Self.read) }
      @Sendable func seed() {
        callC("srand", 7)
        srand48(7)
      }
      seed()
      var fromEarlierSeed: [Int] = []
      await simulate { _ in fromEarlierSeed = numbers() }
      let real = numbers()
      #expect(fromEarlierSeed == real)
      await simulate { _ in
        _ = numbers()
        seed()
        #expect(numbers() == real)
      }
    }

    private static func read(_ source: String) -> Int {
      var (number, usage) = (0, rusage())
      switch source {
      case "clock": return clock()
      case "times": return times(nil)
      case "rand": return callC("rand")
      case "drand48": return Int(drand48() * 1e15)
      case "getrusage":
        getrusage(RUSAGE_SELF.rawValue, &usage)
        return usage.ru_utime.tv_usec
      case "getentropy": getentropy(&number, 8)
      case "getrandom":
        withUnsafeMutableBytes(of: &number) {
          _ = callC(source, Int(bitPattern: $0.baseAddress), 8)
        }
      case "urandom":
        let data = FileHandle(forReadingAtPath: "/dev/urandom")?.readData(ofLength: 8)
        return data?.withUnsafeBytes { $0.loadUnaligned(as: Int.self) } ?? 0
      default:
        guard let stream = fopen("/dev/urandom", "r") else { return 0 }
        fread(&number, 8, 1, stream)
        fclose(stream)
      }
      return number
    }
  }
#endif
