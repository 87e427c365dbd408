import CInterpose
import Glibc
import StillwaterRuntime

/// A descriptor that a run uses, and has no model of. Its calls are real. This
/// picks out those that would leave the run, end the process or not repeat.
struct ForeignDescriptor {
  /// `/dev/random` and `/dev/urandom`.
  private static let randomDevices: [dev_t] = [0x108, 0x109]

  private let descriptor: Int32
  private let file: FileIdentity
  private let run: RunHandle

  /// `nil` if it is not open.
  init?(_ descriptor: Int32, in run: RunHandle) {
    guard let file = FileIdentity(of: descriptor) else { return nil }
    (self.descriptor, self.file, self.run) = (descriptor, file, run)
  }

  /// Whether it is a socket through which the run would reach something that is not its own.
  var leadsOutside: Bool {
    guard file.type == S_IFSOCK else { return false }
    // A service manager or a test runner may have made the process's own output a socket.
    return !isStandard && !isPairWithinProcess
      && run.modelIfUsed(Network.self)?.isRealCaller(file) != true
  }

  /// Returns `nil` if the call is to be made for real.
  func transfer(_ message: Message) throws(Errno) -> Int? {
    if file.type == S_IFSOCK, let target = message.address {
      throw refusing(.datagram(Self.describe(target)))
    }
    if leadsOutside { throw refusingUse(toWrite: message.isWrite) }
    guard message.isWrite else { return readRandom(into: message) }
    let isKept = message.parts.allSatisfy {
      StandardStreams.keep(
        UnsafeRawBufferPointer(start: $0.iov_base, count: $0.iov_len), for: descriptor, in: run)
    }
    if isKept && message.count > 0 { return message.count }
    noteWrite()
    guard file.type == S_IFIFO, Readiness.real(descriptor, asking: []).contains(.error) else {
      return nil
    }
    BrokenPipe.raise(writingTo: "a pipe", in: run)
    throw Errno(EPIPE)
  }

  /// Connecting a datagram socket sends nothing. Programs do it to learn their own address.
  func connect(to target: UnsafeRawBufferPointer) throws(Errno) -> Int? {
    guard file.type == S_IFSOCK, !isForDatagrams else { return nil }
    throw refusing(.host(Self.describe(target)))
  }

  /// Fails the run, and returns the error for the call.
  func refusingUse(toWrite: Bool = false) -> Errno {
    if DescriptorClaims.hasOutlivedRun(descriptor) { return refusing(.keptConnection) }
    let peer = address(by: getpeername)
    if toWrite, isForDatagrams, let peer { return refusing(.datagram(peer)) }
    let own = address(by: getsockname) ?? "no address"
    return refusing(.outsideSocket(peer.map { "it leads to \($0)" } ?? "it is at \(own)"))
  }

  /// A file that was opened before the run is real, so the search has to say that it has not seen all.
  func noteWrite() {
    if file.type == S_IFREG && descriptor > STDERR_FILENO && !isStandard { run.noteRealEffect() }
  }

  private var isStandard: Bool { (0...STDERR_FILENO).contains { FileIdentity(of: $0) == file } }

  private var isForDatagrams: Bool {
    SocketOptions.read(SO_TYPE, of: descriptor) == Int32(SOCK_DGRAM.rawValue)
  }

  /// Libraries use such a pair as they would a pipe, to wake their own threads.
  private var isPairWithinProcess: Bool {
    let maker: pid_t? = SocketOptions.read(SO_PEERCRED, of: descriptor)
    return maker == getpid() && address(by: getpeername) == "@" && address(by: getsockname) == "@"
  }

  private func readRandom(into message: Message) -> Int? {
    guard file.type == S_IFCHR, Self.randomDevices.contains(file.specialDevice),
      !stillwater_is_in_section()
    else { return nil }
    for part in message.parts {
      run.model(RandomModel.self)
        .fill(UnsafeMutableRawBufferPointer(start: part.iov_base, count: part.iov_len))
    }
    return message.count
  }

  private func refusing(_ escape: Escape) -> Errno {
    run.refuse(escape)
    return Errno(EPERM)
  }

  private func address(by call: SocketAddress.Query) -> String? {
    SocketAddress.bytes(of: descriptor, by: call)?.withUnsafeBytes(Self.describe)
  }

  private static func describe(_ address: UnsafeRawBufferPointer) -> String {
    guard address.count >= MemoryLayout<sa_family_t>.size else { return "no address" }
    let family = Int32(address.loadUnaligned(as: sa_family_t.self))
    if family == AF_UNIX { return UnixAddress(address).description }
    let internet =
      [AF_INET, AF_INET6].contains(family) ? try? SocketAddress(address, family: family) : nil
    return internet?.description ?? "an address of family \(family)"
  }
}
