import Foundation

/// Undoes the `Content-Encoding` of a body as its parts arrive, as a session's own client would.
///
/// That client is libcurl, which has loaded the libraries that do the work. So they are found by name,
/// and an encoding is offered only if the real session would offer it.
@available(Stillwater 1, *)
final class BodyDecoder {
  /// The part of a buffer that is still to be read or written.
  private struct Span {
    var start: UnsafeMutableRawPointer?
    var count: Int
  }

  /// Moves both spans on, and returns false if the input is damaged.
  private typealias Step = (_ input: inout Span, _ output: inout Span) -> Bool
  private typealias Handle = UnsafeMutableRawPointer

  /// The value of `Accept-Encoding`.
  static let accepted: String = ["deflate", "gzip", "br", "zstd"]
    .filter { BodyDecoder(for: $0) != nil }.joined(separator: ", ")

  private var step: Step = { _, _ in false }
  private var close: () -> Void = {}

  /// `nil` if the encoding is not known. `start` is the first bytes of the body.
  init?(for encoding: String, start: Data = Data()) {
    let isOpen: Bool =
      switch encoding {
      case "gzip", "x-gzip": openZlib(isRaw: false)
      // Servers send this one both with zlib's header, as the standard says, and without it.
      case "deflate": openZlib(isRaw: start.first.map { $0 & 0x8F != 8 } ?? false)
      case "br": openBrotli()
      case "zstd": openZstandard()
      default: false
      }
    guard isOpen else { return nil }
  }

  deinit {
    close()
  }

  /// Returns `nil` if the bytes are damaged.
  func decode(_ part: Data) -> Data? {
    var (part, decoded) = (part, Data())
    var buffer = [UInt8](repeating: 0, count: 65_536)
    return part.withUnsafeMutableBytes { bytes in
      var input = Span(start: bytes.baseAddress, count: bytes.count)
      while true {
        let left = input.count
        let count: Int? = buffer.withUnsafeMutableBytes { room in
          var output = Span(start: room.baseAddress, count: room.count)
          return step(&input, &output) ? room.count - output.count : nil
        }
        guard let count else { return nil }
        decoded += buffer[..<count]
        if count == 0 && input.count == left { return decoded }
      }
    }
  }

  private static func function<Function>(_ name: String) -> Function? {
    dlsym(dlopen(nil, RTLD_NOW), name).map { unsafeBitCast($0, to: Function.self) }
  }

  private func openZlib(isRaw: Bool) -> Bool {
    typealias Open = @convention(c) (Handle, Int32, UnsafePointer<CChar>, Int32) -> Int32
    typealias Call = @convention(c) (Handle, Int32) -> Int32
    guard let open: Open = Self.function("inflateInit2_"),
      let inflate: Call = Self.function("inflate"),
      let end: Call = Self.function("inflateEnd")
    else { return false }
    // A `z_stream` is 14 words. It begins with the input's span, a total, and the output's span.
    let words = UnsafeMutablePointer<Int>.allocate(capacity: 14)
    words.initialize(repeating: 0, count: 14)
    close = {
      _ = end(words, 0)
      words.deallocate()
    }
    let (ok, streamEnd, needsMore): (Int32, Int32, Int32) = (0, 1, -5)
    step = { input, output in
      (words[0], words[1]) = (Int(bitPattern: input.start), input.count)
      (words[3], words[4]) = (Int(bitPattern: output.start), output.count)
      let result = inflate(words, 0)
      input = Span(start: Handle(bitPattern: words[0]), count: words[1])
      output = Span(start: Handle(bitPattern: words[3]), count: words[4])
      return [ok, streamEnd, needsMore].contains(result)
    }
    // The window has 15 bits. Adding 32 accepts either header, and a negative size none.
    return open(words, isRaw ? -15 : 15 + 32, "1", Int32(14 * MemoryLayout<Int>.size)) == ok
  }

  private func openBrotli() -> Bool {
    typealias Open = @convention(c) (Handle?, Handle?, Handle?) -> Handle?
    typealias Count = UnsafeMutablePointer<Int>
    typealias Start = UnsafeMutablePointer<Handle?>
    typealias Decode = @convention(c) (Handle, Count, Start, Count, Start, Count?) -> Int32
    guard let open: Open = Self.function("BrotliDecoderCreateInstance"),
      let decode: Decode = Self.function("BrotliDecoderDecompressStream"),
      let end: @convention(c) (Handle) -> Void = Self.function("BrotliDecoderDestroyInstance"),
      let state = open(nil, nil, nil)
    else { return false }
    close = { end(state) }
    step = { decode(state, &$0.count, &$0.start, &$1.count, &$1.start, nil) != 0 }
    return true
  }

  private func openZstandard() -> Bool {
    typealias Buffer = UnsafeMutablePointer<Int>
    guard let open: @convention(c) () -> Handle? = Self.function("ZSTD_createDStream"),
      let decode: @convention(c) (Handle, Buffer, Buffer) -> Int = Self.function(
        "ZSTD_decompressStream"),
      let end: @convention(c) (Handle) -> Int = Self.function("ZSTD_freeDStream"),
      let state = open()
    else { return false }
    close = { _ = end(state) }
    step = { input, output in
      // Each of its buffers is a start, a size and a position. Its errors are small negative numbers.
      var source = [Int(bitPattern: input.start), input.count, 0]
      var target = [Int(bitPattern: output.start), output.count, 0]
      let result = decode(state, &target, &source)
      input = Span(start: input.start?.advanced(by: source[2]), count: input.count - source[2])
      output.count -= target[2]
      return result >= 0
    }
    return true
  }
}
