import CInterpose
import Glibc

/// The buffers and flags of one read or write, and how far that has got.
struct Message {
  let isWrite: Bool
  let flags: Int32
  /// The caller's own, for what else it carries: an address, or control data.
  let header: UnsafeMutablePointer<msghdr>
  private(set) var parts: [iovec]
  /// How many bytes have been moved.
  private(set) var progress: Int = 0

  init(_ transfer: StillwaterTransfer) {
    (isWrite, flags) = (transfer.isWrite, transfer.flags)
    header = transfer.message.assumingMemoryBound(to: msghdr.self)
    parts = Array(
      UnsafeBufferPointer(start: header.pointee.msg_iov, count: max(0, header.pointee.msg_iovlen)))
  }

  /// How many bytes are left.
  var count: Int { parts.reduce(0) { $0 &+ $1.iov_len } }

  /// Where a write is to go, if it says so itself.
  var address: UnsafeRawBufferPointer? {
    guard isWrite, let name = header.pointee.msg_name, header.pointee.msg_namelen > 0 else {
      return nil
    }
    return UnsafeRawBufferPointer(start: name, count: Int(header.pointee.msg_namelen))
  }

  func has(_ flag: Int) -> Bool { Int(flags) & flag != 0 }

  mutating func advance(by count: Int) {
    var rest = count
    parts = parts.compactMap { part in
      let used = min(rest, part.iov_len)
      rest -= used
      guard used < part.iov_len else { return nil }
      return iovec(iov_base: part.iov_base.map { $0 + used }, iov_len: part.iov_len - used)
    }
    progress += count
  }

  func bytes(atMost limit: Int) -> [UInt8] {
    var bytes: [UInt8] = []
    for part in parts {
      bytes += UnsafeRawBufferPointer(start: part.iov_base, count: part.iov_len)
        .prefix(limit - bytes.count)
    }
    return bytes
  }

  /// The buffers must have room for `bytes`.
  func fill(with bytes: UnsafeRawBufferPointer) {
    var rest = bytes[...]
    for part in parts {
      UnsafeMutableRawBufferPointer(start: part.iov_base, count: part.iov_len)
        .copyMemory(from: UnsafeRawBufferPointer(rebasing: rest.prefix(part.iov_len)))
      rest = rest.dropFirst(part.iov_len)
    }
  }
}
